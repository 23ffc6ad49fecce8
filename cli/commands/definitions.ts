import { compile as compileAgent, plainFunctionNames } from '../../shared/compiler/compile.ts';
import { InvalidDefinition } from '../../shared/definition/fault.ts';
import { readFolders } from '../../shared/knowledge/project-folders.ts';
import { draftOf, loadProject } from '../../shared/releases/project.ts';
import { readReleases, releaseAgent } from '../../shared/releases/release-files.ts';
import { firingLines, nextFirings } from '../next-firings.ts';
import { type CommonOptions, jsonLines, type Result } from '../output.ts';

export async function validate({ project }: CommonOptions): Promise<Result> {
  const { drafts, faults } = await loadProject(project);
  if (faults.length > 0) throw new InvalidDefinition(faults);
  for (const { bundle } of drafts.values()) compileAgent(bundle.agent, plainFunctionNames);
  await readReleases(project);
  readFolders(project);
  const agents = [...drafts.keys()];
  const found = agents.length === 0 ? 'stepwell.yaml. There is no agent in agents/ yet' : agents.join(', ');
  const schedules = await nextFirings(drafts.values(), Date.now());
  const json = { valid: true, agents, faults, ...(Object.keys(schedules).length > 0 && { schedules }) };
  return { json, lines: [`No faults in ${found}.`, ...firingLines(schedules)] };
}

export async function compile({ project }: CommonOptions, agent: string): Promise<Result> {
  const machine = compileAgent(draftOf(await loadProject(project), agent).bundle.agent, plainFunctionNames);
  return { json: machine, lines: jsonLines(machine) };
}

export async function release(options: CommonOptions, agent: string): Promise<Result> {
  const project = await loadProject(options.project);
  const { release: made, file, created } = await releaseAgent(project, agent);
  const { version, hash } = made;
  const line = created
    ? `Released ${agent} as version ${version}. Commit ${file}.`
    : `${agent} has not changed since version ${version}.`;
  return { json: { agent, version, hash, file, created }, lines: [line] };
}
