import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { packageRoot } from '../../shared/platform/package-root.ts';
import { Refusal } from '../../shared/values/errors.ts';
import { type CommonOptions, note, type Result } from '../output.ts';
import { IGNORED, type ProjectFiles, readTemplate } from '../templates.ts';
import { shellWord } from '../trace.ts';

const SETTINGS = `organization: my-team

members:
  - { email: you@example.com, role: owner }

connections:
  # Gives these replies and calls no model. The trace marks them as scripted.
  scripted:
    type: scripted
    replies: ["Thank you for writing. We are looking into it and will answer today."]
  # For a real model, put OPENAI_API_KEY in .env, and change defaultModel to
  # { credentialId: openai, model: gpt-5.4-mini }.
  openai: { type: openai, apiKey: { secret: OPENAI_API_KEY } }

defaultModel: { credentialId: scripted }
`;

const AGENT = `name: hello
description: Drafts an answer to a customer's message.

trigger:
  type: manual
  schema:
    type: object
    required: [name, message]
    properties: { name: { type: string }, message: { type: string } }
  next: count

nodes:
  count:
    type: code
    script: |
      export function main({ message }) {
        return { words: message.trim().split(/\\s+/).length };
      }
    next: draft

  draft:
    type: think
    prompt: |
      Write a short, friendly answer to this message from {{ trigger.input.name }}:
      {{ trigger.input.message }}
    next: done

  done:
    type: end
    output:
      words: "{{ nodes.count.output.words }}"
      reply: "{{ nodes.draft.output.replyText }}"
`;

const TEST = `name: answers with the model's draft
agent: hello
input: { name: Ada, message: Where is my order? }
replies: [It ships today.]
expect:
  prompts: { draft: Where is my order? }
  output: { words: 4, reply: It ships today. }
`;

const INPUT = '{ "name": "Ada", "message": "My order has not arrived yet." }\n';

const STARTER: ProjectFiles = new Map([
  ['stepwell.yaml', SETTINGS],
  ['agents/hello.yaml', AGENT],
  ['tests/hello.yaml', TEST],
  ['input.json', INPUT],
]);

const SCHEMAS: [files: RegExp, schema: string][] = [
  [/^stepwell\.yaml$/, 'project.schema.json'],
  [/^agents\/[^/]+\.yaml$/, 'agent.schema.json'],
  [/^tests\/[^/]+\.yaml$/, 'test.schema.json'],
];
const SCHEMA_COMMENT = /^# yaml-language-server:.*\n/;

/** Files that a folder may well have already, and what to say then. */
const KEPT: Record<string, string> = {
  '.gitignore': `Kept your .gitignore. It should list ${IGNORED.join(' ')}`,
  'README.md': "Kept your README.md. For the template's own, run this again with an empty folder.",
};

/** Lets an editor complete and check the file. */
function withSchemaComment(dir: string, file: string, contents: Buffer | string): Buffer | string {
  const schema = SCHEMAS.find(([files]) => files.test(file))?.[1];
  if (!schema) return contents;
  const target = join(packageRoot(), 'schema', schema);
  const installedHere = !relative(dir, target).startsWith('..');
  const address = installedHere ? relative(dirname(join(dir, file)), target) : pathToFileURL(target).href;
  return `# yaml-language-server: $schema=${address}\n${String(contents).replace(SCHEMA_COMMENT, '')}`;
}

/** Writes nothing if one of the files would replace the user's. Gives those that it wrote. */
async function writeProject(dir: string, files: ProjectFiles): Promise<string[]> {
  const present = [...files.keys()].filter((file) => existsSync(join(dir, file)));
  const taken = present.filter((file) => !KEPT[file]);
  if (taken.length > 0) {
    throw new Refusal('conflict', `${dir} already has ${taken.join(', ')}. Name another folder: stepwell init DIR`);
  }
  note(...present.flatMap((file) => KEPT[file] ?? []));
  const missing = [...files].filter(([file]) => !present.includes(file));
  for (const [file, contents] of missing) {
    await mkdir(dirname(join(dir, file)), { recursive: true });
    await writeFile(join(dir, file), withSchemaComment(dir, file, contents), { flag: 'wx' });
  }
  return missing.map(([file]) => file);
}

export async function init(
  { project, template }: CommonOptions & { template?: string },
  folder = project,
): Promise<Result> {
  const dir = resolve(folder);
  const source = template === undefined ? STARTER : await readTemplate(template);
  const ignored = new Set([
    ...IGNORED,
    ...String(source.get('.gitignore') ?? '')
      .split('\n')
      .filter(Boolean),
  ]);
  const files = await writeProject(dir, new Map(source).set('.gitignore', `${[...ignored].join('\n')}\n`));
  return {
    json: { dir, files },
    lines: [
      `Wrote ${files.join(', ')}. Try it:`,
      ...(dir === resolve() ? [] : [`  cd ${shellWord(folder)}`]),
      ...(template === undefined ? ['  stepwell run hello --input input.json'] : []),
      '  stepwell test',
    ],
  };
}
