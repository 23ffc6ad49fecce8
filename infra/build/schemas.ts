import { writeFile } from 'node:fs/promises';
import { editorSchemas } from '../../shared/definition/editor-schemas.ts';
import { toolCatalogue } from './catalogue.ts';
import { DOCS, referencePages } from './reference/pages.ts';

for (const [name, schema] of Object.entries(editorSchemas())) {
  await writeFile(new URL(`../../schema/${name}`, import.meta.url), `${JSON.stringify(schema, null, 2)}\n`);
}
await writeFile(new URL('catalogue.md', DOCS), await toolCatalogue());
for (const [page, text] of await referencePages()) await writeFile(new URL(page, DOCS), text);
