import { expect, test } from 'vitest';
import { answerIn, hintFor } from '../../shared/channels/answer-lines.ts';
import type { Field } from '../../shared/values/form/fields.ts';

const fields: Field[] = [
  { name: 'net', label: 'Amount (net)', type: 'number', required: true },
  { name: 'gross', label: 'Amount (gross)', type: 'number', required: true },
  { name: 'slot', label: 'Slot', type: 'choice', options: ['09:00', '10:30'], required: true },
];

test('the lines that a question shows can be sent back filled in', () => {
  const values = ['100', '120', '10:30'];
  const text = fields.map((field, index) => `${hintFor(field)}: ${values[index]}`).join('\n');
  expect(answerIn(text, fields)).toEqual({ net: '100', gross: '120', slot: '10:30' });
});

test('a line may begin with the name or the label, in any letter case', () => {
  const text = 'Here you are\r\n NET : 100\r\namount (GROSS):120\r\nSlot (I think): 09:00\r\nnetwork: down';
  expect(answerIn(text, fields)).toEqual({ net: '100', gross: '120', slot: '09:00' });
});

test('text that names no field, or answers a single one, stays text', () => {
  expect(answerIn('Amount: 100', fields)).toBe('Amount: 100');
  expect(answerIn('net: 100', fields.slice(0, 1))).toBe('net: 100');
});
