import { createHash } from 'node:crypto';
import { checkAgent } from '../definition/check-agent.ts';
import type { Objection, Surroundings } from '../definition/check-settings.ts';
import { type Fault, InvalidDefinition } from '../definition/fault.ts';
import { type Bundle, RELEASE_FORMAT, type Release, type Skill } from '../definition/release.ts';
import type { Source } from '../definition/source.ts';
import { suggest } from '../definition/suggest.ts';
import { messageOf } from '../values/errors.ts';
import { stringifyJson } from '../values/json.ts';

/** Keys are not sorted: their order is that of an HTTP body, so it is part of the content. */
export const hashBundle = (bundle: Bundle): string => createHash('sha256').update(stringifyJson(bundle)).digest('hex');

/** A release holds its children whole, and they hold theirs. */
const MAX_GENERATIONS = 5;

export interface Parts extends Pick<Surroundings, 'config' | 'knowledgeFolders' | 'readScript'> {
  readAgent(name: string): Promise<Source>;
  /** Throws an error that says why it cannot. */
  readSkill(name: string): Promise<Skill>;
}

const generationsIn = ({ children = {} }: Bundle): number =>
  1 + Math.max(0, ...Object.values(children).map(({ bundle }) => generationsIn(bundle)));

/** Checks each agent that is `wanted`, and freezes those with no fault together with the skills and agents that they use. */
export async function freezeAll(
  names: string[],
  parts: Parts,
  wanted: string[] = names,
): Promise<{ drafts: Map<string, Release>; faults: Fault[] }> {
  const checked = new Map<string, { draft?: Release; faults: Fault[] }>();

  async function useAgent(used: Omit<Bundle, 'agent'>, name: string, trail: string[]): Promise<Objection | undefined> {
    if (!names.includes(name))
      return [`There is no agent "${name}"`, suggest(name, names, `Write agents/${name}.yaml.`)];
    if (trail.includes(name)) {
      const cycle = [...trail.slice(trail.indexOf(name)), name].join(' → ');
      return [`This makes a cycle of agents: ${cycle}`, 'Use `while` or `forEach` to repeat work.'];
    }
    const child = await draftOf(name, trail);
    if (!child) return [`The agent "${name}" has faults`, 'Mend those first.'];
    if (generationsIn(child.bundle) >= MAX_GENERATIONS) {
      return [`Agents may delegate at most ${MAX_GENERATIONS} deep`, 'Fold one of them into its parent.'];
    }
    used.children = { ...used.children, [name]: { hash: child.hash, bundle: child.bundle } };
    return undefined;
  }

  async function useSkill(used: Omit<Bundle, 'agent'>, name: string): Promise<Objection | undefined> {
    try {
      used.skills = { ...used.skills, [name]: await parts.readSkill(name) };
      return undefined;
    } catch (error) {
      return [
        `The skill "${name}" cannot be read: ${messageOf(error)}`,
        `Write its instructions in skills/${name}/SKILL.md.`,
      ];
    }
  }

  async function check(name: string, trail: string[]): Promise<{ draft?: Release; faults: Fault[] }> {
    const used: Omit<Bundle, 'agent'> = {};
    const { agent, faults } = await checkAgent(await parts.readAgent(name), {
      ...parts,
      useAgent: (child) => useAgent(used, child, trail),
      childOf: (child) => used.children?.[child]?.bundle,
      useSkill: (skill) => useSkill(used, skill),
    });
    if (!agent) return { faults };
    const bundle = { agent, ...used };
    return { draft: { format: RELEASE_FORMAT, version: 'draft', hash: hashBundle(bundle), bundle }, faults };
  }

  async function draftOf(name: string, trail: string[]): Promise<Release | undefined> {
    try {
      if (!checked.has(name)) checked.set(name, await check(name, [...trail, name]));
    } catch (error) {
      if (!(error instanceof InvalidDefinition)) throw error;
      checked.set(name, { faults: error.faults });
    }
    return checked.get(name)?.draft;
  }

  const drafts = new Map<string, Release>();
  for (const name of wanted) {
    const draft = await draftOf(name, []);
    if (draft) drafts.set(name, draft);
  }
  return { drafts, faults: wanted.flatMap((name) => checked.get(name)?.faults ?? []) };
}
