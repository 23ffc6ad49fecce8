import { note } from './output.ts';

/** Only for a person at a terminal. */
export async function openBrowser(url: string): Promise<void> {
  if (!process.stderr.isTTY) return;
  const { default: open } = await import('open');
  await open(url).catch(() => note('No browser could be opened. Open the address yourself.'));
}
