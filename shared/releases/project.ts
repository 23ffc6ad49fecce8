import { join, resolve } from 'node:path';
import { agentNameOf } from '../definition/check-agent.ts';
import { checkProjectFile } from '../definition/check-project.ts';
import { configFor, type ProjectFile } from '../definition/config.ts';
import { type Fault, InvalidDefinition } from '../definition/fault.ts';
import type { Release } from '../definition/release.ts';
import type { Source } from '../definition/source.ts';
import { listed, nearest } from '../definition/suggest.ts';
import { baseNames } from '../knowledge/project-folders.ts';
import { messageOf, Refusal } from '../values/errors.ts';
import { freezeAll, type Parts } from './freeze.ts';
import { DEFINITION, namesIn, readScript, readText } from './project-files.ts';
import { readSkill } from './skills.ts';

export interface Project {
  /** Absolute. */
  dir: string;
  file: ProjectFile;
  /** The agents that have no fault, by name. */
  drafts: Map<string, Release>;
  /** Those of the other agents. Each names its file from `dir`. */
  faults: Fault[];
}

export const AGENTS = 'agents';
const isDefinition = (name: string): boolean => DEFINITION.test(name);

function refuseFile(file: string, message: string, fix: string): never {
  throw new InvalidDefinition([{ file, line: 1, column: 1, message, fix }]);
}

/** Reads the one file that defines something; `rivals` differ from it only in their extension. */
async function readSource(dir: string, [file = '', ...rivals]: string[]): Promise<Source> {
  if (rivals.length > 0) refuseFile(file, `${rivals.join(' and ')} has the same name`, 'Keep one of these files.');
  const text = await readText(join(dir, file), 'This').catch((error) =>
    refuseFile(file, messageOf(error), 'Save it as a UTF-8 text file of at most 1 MB.'),
  );
  return { file, text };
}

const declaresRestTools = (file: ProjectFile): boolean =>
  [file, ...Object.values(file.stages ?? {})]
    .flatMap(({ connections = {} }) => Object.values(connections))
    .some((each) => each.type === 'openapi' || (each.type === 'http' && each.actions));

async function loadProjectFile(dir: string): Promise<ProjectFile> {
  const files = (await namesIn(dir)).filter((name) => isDefinition(name) && agentNameOf(name) === 'stepwell');
  if (files.length === 0) {
    const message = `There is no stepwell.yaml in ${dir}. Name a project with --project, or make one with \`stepwell init\`.`;
    throw new Refusal('invalid', message);
  }
  const source = await readSource(dir, files);
  const { file, faults } = await checkProjectFile(source);
  if (!file) throw new InvalidDefinition(faults);
  if (declaresRestTools(file)) await (await import('./rest-connections.ts')).completeRestConnections(dir, source, file);
  return file;
}

export async function agentFiles(dir: string): Promise<Map<string, string[]>> {
  const byAgent = new Map<string, string[]>();
  for (const file of (await namesIn(join(dir, AGENTS))).filter(isDefinition)) {
    const name = agentNameOf(file);
    byAgent.set(name, [...(byAgent.get(name) ?? []), `${AGENTS}/${file}`]);
  }
  return byAgent;
}

function partsOf({ dir, file }: Pick<Project, 'dir' | 'file'>, files: Map<string, string[]>): Parts {
  return {
    config: configFor(file),
    knowledgeFolders: baseNames(dir),
    readAgent: (name) => readSource(dir, files.get(name) ?? []),
    readScript: (script) => readScript(dir, AGENTS, script),
    readSkill: (name) => readSkill(dir, name),
  };
}

/** Throws if stepwell.yaml is missing or faulty. A faulty agent leaves usable those that do not delegate to it. */
export async function loadProject(folder: string): Promise<Project> {
  const dir = resolve(folder);
  const file = await loadProjectFile(dir);
  const files = await agentFiles(dir);
  const { drafts, faults } = await freezeAll([...files.keys()], partsOf({ dir, file }, files));
  return { dir, file, drafts, faults };
}

/** Checks a text as if it were that agent's file. Of the other agents it reads only those that the text names. */
export async function checkDraft(
  project: Pick<Project, 'dir' | 'file'>,
  name: string,
  text: string,
): Promise<{ draft: Release | undefined; faults: Fault[] }> {
  const files = await agentFiles(project.dir);
  const saved = partsOf(project, files);
  const source = { file: files.get(name)?.[0] ?? `${AGENTS}/${name}.yaml`, text };
  const parts: Parts = { ...saved, readAgent: async (other) => (other === name ? source : saved.readAgent(other)) };
  const { drafts, faults } = await freezeAll([...new Set([...files.keys(), name])], parts, [name]);
  return { draft: drafts.get(name), faults };
}

export function draftOf({ drafts, faults }: Project, name: string): Release {
  const draft = drafts.get(name);
  if (draft) return draft;
  const own = faults.filter(({ file }) => agentNameOf(file) === name);
  if (own.length > 0) throw new InvalidDefinition(own);
  const names = [...new Set([...drafts.keys(), ...faults.map(({ file }) => agentNameOf(file))])].sort();
  const match = nearest(name, names);
  const guess = match === undefined ? '' : `Did you mean "${match}"? `;
  const next = names.length > 0 ? `The agents are: ${listed(names)}.` : `Write one as ${AGENTS}/${name}.yaml.`;
  throw new Refusal('not_found', `There is no agent "${name}". ${guess}${next}`);
}
