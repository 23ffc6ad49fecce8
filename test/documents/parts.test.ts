import { expect, it, vi } from 'vitest';
import { officeText } from '../../shared/documents/office.ts';
import { pdfText } from '../../shared/documents/pdf.ts';
import { readDocument } from '../../shared/documents/read.ts';
import { sampleDocx, samplePdf } from '../support/documents.ts';

vi.mock('../../shared/documents/office.ts', { spy: true });
vi.mock('../../shared/documents/pdf.ts', { spy: true });

it.each([
  ['terms.pdf', samplePdf, pdfText],
  ['terms.docx', sampleDocx, officeText],
])('parses %s once however often it is read, and again when it has changed', async (name, make, parse) => {
  const [first, second] = [make(['Net 30']), make(['Net 60'])];
  const textOf = async (bytes) => (await readDocument({ name, type: '', bytes: bytes.slice() })).text;
  for (let part = 0; part < 5; part++) expect(await textOf(first)).toContain('Net 30');
  expect(await textOf(second)).toContain('Net 60');
  expect(parse).toHaveBeenCalledTimes(2);
});
