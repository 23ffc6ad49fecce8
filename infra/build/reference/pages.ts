import { readdir, readFile } from 'node:fs/promises';
import { commandBlocks } from './commands.ts';
import { definitionBlocks } from './definitions.ts';
import { routeBlocks } from './routes.ts';

export const DOCS: URL = new URL('../../../docs/', import.meta.url);

const BLOCK = /^(<!-- generated: (.+) -->)\n[\s\S]*?^(<!-- end -->)$/gm;

/** Each page of the docs that has generated blocks, as it should read. A block that no page holds is an error. */
export async function referencePages(): Promise<Map<string, string>> {
  const blocks = new Map([...definitionBlocks(), ...commandBlocks(), ...routeBlocks()]);
  const unplaced = new Set(blocks.keys());
  const pages = new Map<string, string>();
  for (const page of (await readdir(DOCS, { recursive: true })).filter((name) => name.endsWith('.md'))) {
    const text = await readFile(new URL(page, DOCS), 'utf8');
    if (!text.match(BLOCK)) continue;
    const filled = text.replace(BLOCK, (_, opening: string, name: string, closing: string) => {
      if (!blocks.has(name)) throw new Error(`Nothing generates "${name}". Remove that block from docs/${page}.`);
      unplaced.delete(name);
      return [opening, blocks.get(name), closing].join('\n\n');
    });
    pages.set(page, filled);
  }
  const [missing] = unplaced;
  if (missing) throw new Error(`Add the lines <!-- generated: ${missing} --> and <!-- end --> to a page in docs/.`);
  return pages;
}
