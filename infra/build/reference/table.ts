const cell = (text: string): string => text.replaceAll('|', '\\|').replace(/\s+/g, ' ').trim();

export const code = (text: string): string => `\`${text}\``;

export function markdownTable(head: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `|${cells.map((text) => (text ? ` ${cell(text)} ` : ' ')).join('|')}|`;
  return [head, head.map(() => '---'), ...rows].map(line).join('\n');
}
