import { normalText } from '../../definition/source.ts';

export interface Answer {
  words: string;
  /** Undefined if the model only talks. */
  file?: string;
  /** A block was begun and never ended. */
  unfinished?: true;
}

/** A fence inside the file is indented, since it lies in a string. */
const BLOCK = /^(`{3,})[^\n`]*\n([\s\S]*?)(^\1[ \t]*$|(?![\s\S]))/gm;

const isAgentFile = (text: string): boolean => /^(trigger|nodes):|^\{[\s\S]*"(trigger|nodes)"\s*:/m.test(text);

/** The last block that holds an agent counts. A short excerpt in a question is part of the question. */
export function readAnswer(given: string): Answer {
  const text = normalText(given).trim();
  const blocks = [...text.matchAll(BLOCK)];
  const block = blocks.findLast(([, , body = '']) => isAgentFile(body) || /^name:/m.test(body));
  if (!block) return blocks.length === 0 && isAgentFile(text) ? { words: '', file: `${text}\n` } : { words: text };
  const [whole, , file = '', end] = block;
  const words = [text.slice(0, block.index), text.slice(block.index + whole.length)].map((part) => part.trim());
  return { words: words.filter(Boolean).join('\n\n'), file, ...(!end && { unfinished: true }) };
}
