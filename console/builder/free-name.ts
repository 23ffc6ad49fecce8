/** `wanted` if that is free, or else its stem with the first free number from 2. */
export function freeName(wanted: string, taken: readonly string[]): string {
  const stem = wanted.replace(/\d+$/, '').slice(0, 55);
  let name = wanted;
  for (let count = 2; taken.includes(name); count++) name = `${stem}${count}`;
  return name;
}
