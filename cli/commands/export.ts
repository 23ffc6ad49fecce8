import { createWriteStream } from 'node:fs';
import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { hasCode } from '../../shared/platform/local/files.ts';
import { Refusal } from '../../shared/values/errors.ts';
import { sha256 } from '../../shared/workspace/ids.ts';
import type { Client } from '../clients/client.ts';
import { withClient } from '../clients/connect.ts';
import { asText, type CommonOptions, jsonLines, type Result } from '../output.ts';
import { readExport } from '../read-export.ts';
import { readRunFile, runFiles, saverIn } from '../run-files.ts';

const EXPORT_FORMAT = 1;

type Keep = (name: string, bytes: Uint8Array) => Promise<{ base64: string } | { path: string }>;

const inline: Keep = async (_name, bytes) => ({ base64: Buffer.from(bytes).toString('base64') });

function beside(folder: string): Keep {
  const save = saverIn(join(folder, 'files'));
  return async (name, bytes) => ({ path: `files/${basename(await save(name, bytes))}` });
}

async function documentOf(client: Client, id: string, keep: Keep): Promise<object> {
  const run = await readExport(client, id);
  const files: object[] = [];
  for await (const [file, bytes] of runFiles(client, id)) {
    files.push({ ...file, sha256: sha256(bytes), ...(await keep(file.name, bytes)) });
  }
  return { format: EXPORT_FORMAT, ...run, files };
}

function indented(value: unknown, indent: string, before: string, after: string): string {
  const lines = jsonLines(value);
  const last = lines.length - 1;
  return asText(lines.map((line, at) => indent + (at === 0 ? before : '') + line + (at === last ? after : '')));
}

/** A member at a time, since a long run's JSON can be longer than a string may be. */
function* textOf(document: object): Generator<string> {
  const comma = (at: number, all: unknown[]): string => (at < all.length - 1 ? ',' : '');
  const fields = Object.entries(document);
  yield '{\n';
  for (const [at, [name, value]] of fields.entries()) {
    if (Array.isArray(value) && value.length > 0) {
      yield `  "${name}": [\n`;
      for (const [index, member] of value.entries()) yield indented(member, '    ', '', comma(index, value));
      yield `  ]${comma(at, fields)}\n`;
    } else yield indented(value, '  ', `"${name}": `, comma(at, fields));
  }
  yield '}\n';
}

async function refuseIfInUse(folder: string): Promise<void> {
  const present = await readdir(folder).catch((error) => (hasCode(error, 'ENOENT') ? [] : undefined));
  if (present?.length !== 0) throw new Refusal('invalid', `${folder} is in use. Give --out a new or empty folder.`);
}

async function exportAsTest(client: Client, id: string, folder: string | undefined): Promise<Result> {
  const { caseOf, caseText } = await import('../testing/from-run.ts');
  const keep = folder === undefined ? inline : beside(folder);
  const testCase = await caseOf(await readExport(client, id), async (file) =>
    keep(file.name, await readRunFile(client, id, file)),
  );
  const text = caseText(testCase);
  if (folder === undefined) return { json: testCase, lines: text.trimEnd().split('\n') };
  const path = join(folder, 'case.yaml');
  await mkdir(folder, { recursive: true });
  await writeFile(path, text);
  return { json: { path }, lines: [path] };
}

async function exportInto(client: Client, id: string, folder: string): Promise<Result> {
  const document = await documentOf(client, id, beside(folder));
  const path = join(folder, 'run.json');
  await mkdir(folder, { recursive: true });
  await pipeline(textOf(document), createWriteStream(path));
  return { json: { path }, lines: [path] };
}

export function exportRun(
  options: CommonOptions & { out?: string; asTest?: boolean },
  id: string,
): Promise<Result | undefined> {
  return withClient(options, 'recordsOnly', async (client) => {
    if (options.out !== undefined) await refuseIfInUse(options.out);
    if (options.asTest) return exportAsTest(client, id, options.out);
    if (options.out !== undefined) return exportInto(client, id, options.out);
    const text = textOf(await documentOf(client, id, inline));
    await pipeline(text, process.stdout, { end: false }).catch((error) => {
      if (!hasCode(error, 'EPIPE')) throw error;
    });
    return undefined;
  });
}
