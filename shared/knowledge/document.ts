import { mediaTypeOf } from '../documents/media-type.ts';
import { readDocument } from '../documents/read.ts';
import { StepError } from '../values/errors.ts';
import { essenceOf } from '../values/media-type.ts';
import { derivedId, sha256 } from '../workspace/ids.ts';
import { type Chunk, chunksOf } from './chunks.ts';
import { indexTerms } from './terms.ts';

export type Source = 'project' | 'api';

export interface KnowledgeDocument {
  source: Source;
  name: string;
  size: number;
  /** Of its bytes and type. */
  hash: string;
  /** What its file looked like from outside when it was last read. */
  stamp?: string | undefined;
  /** Why it has no passages. */
  problem?: string;
  /** The different terms of each passage, added up. The index's memory follows this, not the text's length. */
  keywords: number;
  passages: (Chunk & { id: string })[];
}

interface Given extends Pick<KnowledgeDocument, 'source' | 'name' | 'stamp'> {
  type?: string | undefined;
  bytes: Uint8Array;
}

/** Each source has its own names, so that neither can replace the other's document. */
export const documentKey = ({ name, source }: Pick<KnowledgeDocument, 'name' | 'source'>): string =>
  `${name}\n${source}`;

/** An id follows from the words, so a passage keeps it, and its vector, when other parts of its document change. */
function identify(base: string, key: string, chunks: Chunk[]): KnowledgeDocument['passages'] {
  const seen = new Map<string, number>();
  return chunks.map((chunk) => {
    const content = derivedId(base, key, chunk.place, chunk.text);
    const repeats = seen.get(content) ?? 0;
    seen.set(content, repeats + 1);
    return { id: content.slice(0, 14) + (repeats > 0 ? `-${repeats}` : ''), ...chunk };
  });
}

/** Reads and chunks a file, unless it is the same as `earlier`. One that cannot be read is given a `problem`. */
export async function toDocument(base: string, given: Given, earlier?: KnowledgeDocument): Promise<KnowledgeDocument> {
  const { source, name, stamp, bytes } = given;
  const type = mediaTypeOf(name, given.type);
  const facts = { source, name, stamp, size: bytes.length, keywords: 0, hash: derivedId(sha256(bytes), type) };
  if (earlier?.hash === facts.hash) return { ...earlier, stamp };
  try {
    const { text } = await readDocument({ name, type, bytes });
    if (text === undefined) {
      const problem = `"${name}" is a picture or has a page with no text. Run text recognition (OCR) on it first.`;
      return { ...facts, problem, passages: [] };
    }
    const kind = essenceOf(type) === 'text/plain' ? mediaTypeOf(name) : essenceOf(type);
    const chunks = chunksOf(text, kind);
    const keywords = chunks.reduce((sum, chunk) => sum + new Set(indexTerms(chunk.text)).size, 0);
    return { ...facts, keywords, passages: identify(base, documentKey(given), chunks) };
  } catch (error) {
    if (!(error instanceof StepError)) throw error;
    return { ...facts, problem: error.message, passages: [] };
  }
}
