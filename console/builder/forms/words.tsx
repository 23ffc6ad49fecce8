import type { ReactNode } from 'react';

/** Where a key spelt out would not read well. */
const LABELS = new Map([
  ['credentialId', 'Connection'],
  ['userPromptTemplate', 'Request'],
  ['actionApprovalDescription', 'Note to approvers'],
  ['args', 'Arguments'],
  ['as', 'Item name'],
  ['for', 'Wait for'],
  ['until', 'Wait until'],
  ['fail', 'Fail with'],
  ['in', 'Is one of'],
]);

export function labelOf(key: string): string {
  const words = key
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .replace(/[_-]+/g, ' ')
    .toLowerCase()
    .replace(/\b(url|id)\b/g, (word) => word.toUpperCase())
    .replace(/\busd\b/, '(USD)');
  return LABELS.get(key) ?? words.charAt(0).toUpperCase() + words.slice(1);
}

/** Descriptions and faults mark code with backticks. */
export function Prose({ text }: { text: string }): ReactNode {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 === 1 ? <code key={index}>{part}</code> : part));
}
