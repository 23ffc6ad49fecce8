import { agentNameOf } from '../../shared/definition/check-agent.ts';
import { InvalidDefinition } from '../../shared/definition/fault.ts';
import type { Release } from '../../shared/definition/release.ts';
import type { TestCase } from '../../shared/definition/test-case.ts';
import { draftOf, type Project } from '../../shared/releases/project.ts';
import { readReleases } from '../../shared/releases/release-files.ts';
import { Refusal } from '../../shared/values/errors.ts';
import type { Subject } from './bench.ts';
import { type FoundCase, findCases } from './find-cases.ts';

export interface Choice {
  files?: string[];
  agent?: string;
  grep?: string | undefined;
  version?: number | undefined;
}

export type ChosenCase = FoundCase & { subject: Subject };

function subjectOf(
  project: Project,
  releases: Release[],
  { agent, version: first }: TestCase,
  version?: number,
): Subject {
  const release = (wanted: number): Release => {
    const found = releases.find((each) => each.bundle.agent.name === agent && each.version === wanted);
    if (found) return found;
    throw new Refusal('not_found', `${agent} has no release ${wanted}. Choose other cases with FILES or --grep.`);
  };
  // All of them, since the cause may lie in a child's file.
  if (version === undefined && !project.drafts.has(agent) && project.faults.length > 0)
    throw new InvalidDefinition(project.faults);
  const current = version === undefined ? draftOf(project, agent) : release(version);
  return { project, current, first: first === undefined ? current : release(first) };
}

export async function chooseCases(
  project: Project,
  { files = [], agent, grep = '', version }: Choice,
): Promise<ChosenCase[]> {
  const releases = await readReleases(project.dir);
  const agents = new Set([
    ...[...project.drafts.values(), ...releases].map(({ bundle }) => bundle.agent.name),
    ...project.faults.map(({ file }) => agentNameOf(file)),
  ]);
  return (await findCases(project.dir, files, [...agents]))
    .filter(({ testCase }) => agent === undefined || testCase.agent === agent)
    .filter(({ file, testCase }) => `${file}: ${testCase.name}`.toLowerCase().includes(grep.toLowerCase()))
    .map((found) => ({ ...found, subject: subjectOf(project, releases, found.testCase, version) }));
}
