import { stat } from 'node:fs/promises';
import { isAbsolute, join, posix } from 'node:path';
import { layoutView } from '../../shared/api/draft-views.ts';
import { agentNameOf } from '../../shared/definition/check-agent.ts';
import { InvalidDefinition } from '../../shared/definition/fault.ts';
import { normalText } from '../../shared/definition/source.ts';
import { AGENTS, agentFiles, checkDraft, loadProject, type Project } from '../../shared/releases/project.ts';
import { DEFINITION } from '../../shared/releases/project-files.ts';
import { releaseAgent } from '../../shared/releases/release-files.ts';
import { skillNames } from '../../shared/releases/skills.ts';
import type { DraftFolder, Layout, TextFile } from '../../shared/runs/project-files.ts';
import { slug } from '../../shared/steps/fields.ts';
import { Refusal } from '../../shared/values/errors.ts';
import { checkRevision, checkText, type Place, placeOf, readPlace, savePlace } from './project-file.ts';
import type { Reloader } from './reloader.ts';

const SCRIPT = /^(?!\.)(?!.*\/\.).*\.(m?js|py)$/i;
const LAYOUT = /(^|\/)\.layout\/[^/]+\.json$/;

function checkName(agent: string): string {
  if (slug.safeParse(agent).success) return agent;
  throw new Refusal(
    'invalid',
    'The name of an agent has at most 48 letters, digits, "-" and "_", such as pay-invoice.',
  );
}

async function agentPlace(dir: string, agent: string): Promise<Place> {
  const files = await agentFiles(dir);
  // Most laptops would take the two for one file.
  const twin = [...files.keys()].find((other) => other.toLowerCase() === checkName(agent).toLowerCase());
  if (twin && !files.has(agent))
    throw new Refusal('conflict', `There is an agent "${twin}". Use that name, or another.`);
  const [file = `${AGENTS}/${checkName(agent)}.yaml`, rival] = files.get(agent) ?? [];
  if (rival) throw new Refusal('conflict', `${file} and ${rival} have the same name. Keep one of these files.`);
  return placeOf(dir, file, DEFINITION);
}

/** As the loader looks for it: beside the agents, then at the top. A new one goes beside the agents. */
async function scriptPlace(dir: string, written: string): Promise<Place> {
  const name = written.replaceAll('\\', '/');
  if (isAbsolute(name) || !/\.(m?js|py)$/i.test(name) || /\p{Cc}/u.test(name)) {
    throw new Refusal('invalid', 'Name a .js, .mjs or .py file inside the project, such as scripts/total.js.');
  }
  const [near, top] = [posix.join(AGENTS, name), posix.normalize(name)];
  const exists = (file: string): Promise<boolean> => stat(join(dir, file)).then(Boolean, () => false);
  const atTop = !(await exists(near)) && (top.startsWith(`${AGENTS}/`) || (await exists(top)));
  return placeOf(dir, atTop ? top : near, SCRIPT);
}

async function readExisting(place: Place): Promise<TextFile> {
  const found = await readPlace(place);
  if (found) return found;
  throw new Refusal('not_found', `There is no file ${place.file}. Save one with the revision null.`);
}

const layoutPlace = (dir: string, agent: string): Promise<Place> =>
  placeOf(dir, `${AGENTS}/.layout/${checkName(agent)}.json`, LAYOUT);

/** A layout that cannot be read, as after a merge, only means that the canvas lays the agent out afresh. */
async function readLayout(dir: string, agent: string): Promise<Layout> {
  try {
    return layoutView.parse(JSON.parse(normalText((await readExisting(await layoutPlace(dir, agent))).text)));
  } catch {
    return {};
  }
}

/** A line to a node, in order, so that two people's changes merge. */
async function saveLayout(dir: string, agent: string, layout: Layout): Promise<void> {
  const place = await layoutPlace(dir, agent);
  const lines = Object.entries(layout)
    .map(([id, { x, y }]) => `  ${JSON.stringify(id)}: { "x": ${Math.round(x)}, "y": ${Math.round(y)} }`)
    .sort();
  if (lines.length > 0) await savePlace(place, { text: `{\n${lines.join(',\n')}\n}\n` });
  else if (await readPlace(place)) await savePlace(place, { text: '{}\n' });
}

async function release(dir: string, agent: string, revision: string): ReturnType<DraftFolder['release']> {
  const place = await agentPlace(dir, agent);
  checkRevision(place.file, await readExisting(place), revision);
  try {
    const project = await loadProject(dir);
    checkRevision(place.file, await readPlace(place), revision);
    const { release: made, file, created } = await releaseAgent(project, agent);
    return { version: Number(made.version), hash: made.hash, file, created };
  } catch (error) {
    if (!(error instanceof InvalidDefinition)) throw error;
    throw new Refusal('invalid', `Mend these faults, then release.\n${error.message}`);
  }
}

export function draftFolder(
  reloader: Pick<Reloader, 'projectOf' | 'reloadOrExplain'>,
  organization: string,
): DraftFolder {
  const project = (): Project => reloader.projectOf(organization);
  const { dir } = project();
  const reload = (): Promise<string | undefined> => reloader.reloadOrExplain();
  return {
    async list() {
      const files = [...(await agentFiles(dir))];
      const known = new Set([...project().drafts.keys(), ...project().faults.map(({ file }) => agentNameOf(file))]);
      if (files.some(([agent]) => !known.has(agent))) await reload();
      const faulty = project().faults.map(({ file }) => agentNameOf(file));
      return files.map(([agent, [file = '']]) => ({
        agent,
        file,
        faults: faulty.filter((name) => name === agent).length,
      }));
    },
    read: async (agent) => readExisting(await agentPlace(dir, agent)),
    save: async (agent, saving) => savePlace(await agentPlace(dir, agent), saving),
    readLayout: (agent) => readLayout(dir, agent),
    saveLayout: (agent, layout) => saveLayout(dir, agent, layout),
    async check(agent, text) {
      checkText(text);
      const { draft, faults } = await checkDraft(project(), checkName(agent), text);
      return { faults, hash: draft?.hash };
    },
    readScript: async (file) => readExisting(await scriptPlace(dir, file)),
    saveScript: async (file, saving) => savePlace(await scriptPlace(dir, file), saving),
    release: (agent, revision) => release(dir, agent, revision),
    skills: () => skillNames(dir),
    reload,
  };
}
