import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { makeProject } from '../support/cli.ts';

const CLEAN = {
  'stepwell.yaml': 'organization: acme\nmembers:\n  - { email: dana@example.com, role: owner }\n',
  'agents/bill.yaml': `name: bill
trigger: { type: email, allowFrom: [ada@vendor.example], runAs: dana@example.com, next: tone }
nodes:
  tone: { type: skill, skill: tone, next: sum }
  sum: { type: code, file: reçu total.js, next: done }
  done:
    type: end
    output: |
      {{ nodes.sum.output }}
      paid
`,
  'agents/reçu total.js': 'export function main({ subject }) {\n  return subject + `\nin full`;\n}\n',
  'skills/tone/SKILL.md': '---\ndescription: How to write\n---\nBe brief.\n',
  'skills/tone/écrits.md': 'One\nTwo\n',
  'skills/tone/forms.md': 'Three\n',
  'tests/bill.yaml': `agent: bill
name: pays
input: { subject: Café }
files: { scan: files/reçu 1.txt }
expect: { output: "Café\\nin full\\npaid\\n" }
`,
  'tests/files/reçu 1.txt': 'A scan\n',
  'entrée 1.json': '{\n  "subject": "Café"\n}\n',
  'reçu 1.eml': 'From: ada@vendor.example\nSubject: =?utf-8?Q?Caf=C3=A9?=\n\nPlease pay.\n',
};
const OUTPUT = 'Café\nin full\npaid\n';
const FOLDER = 'Mes données #1';

const asOnWindows = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;

/** With a BOM and CRLF, `.yml`, addresses in capitals, and names whose accents are apart, as macOS may store them. */
const SAVED = Object.fromEntries(
  Object.entries(CLEAN).map(([path, text]) => [
    `${FOLDER}/${path.replace('.yaml', '.yml').normalize('NFD')}`,
    asOnWindows(text.replace(/\w+@[\w.]+/g, (address) => address.toUpperCase())),
  ]),
);

async function savedProject() {
  const project = await makeProject(SAVED);
  const dir = join(project.dir, FOLDER);
  const json = async (...args) => {
    const { code, stderr, stdout, value } = await project.json([...args, '--project', dir]);
    expect(code, stderr + stdout).toBe(0);
    return value;
  };
  return { json, write: project.write, pathOf: (name) => join(dir, name.normalize('NFD')) };
}

it('releases files as people save them under the hash of clean ones, and reads that release after a CRLF checkout', async () => {
  const { hash } = (await (await makeProject(CLEAN)).json(['release', 'bill'])).value;
  const { json, write, pathOf } = await savedProject();
  const { file, ...first } = await json('release', 'bill');
  expect(first).toMatchObject({ hash, version: 1, created: true });
  await write({ [`${FOLDER}/${file}`]: asOnWindows(readFileSync(pathOf(file), 'utf8')) });
  expect(await json('release', 'bill')).toMatchObject({ hash, version: 1, created: false });
});

it('runs and tests files as people save them', async () => {
  const { json, pathOf } = await savedProject();
  const byHand = await json('run', 'bill', '--input', pathOf('entrée 1.json'), '--as', 'Dana@example.COM');
  const byMail = await json('run', 'bill', '--eml', pathOf('reçu 1.eml'));
  expect([byHand.output, byMail.output]).toEqual([OUTPUT, OUTPUT]);
  expect(await json('test')).toMatchObject({ passed: true });
});
