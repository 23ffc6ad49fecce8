import { randomUUID } from 'node:crypto';
import { link, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { compile, plainFunctionNames } from '../compiler/compile.ts';
import { RELEASE_FORMAT, type Release } from '../definition/release.ts';
import { normalText } from '../definition/source.ts';
import { messageOf, Refusal } from '../values/errors.ts';
import { isJsonObject, type Json, parseJson, stringifyJson } from '../values/json.ts';
import { hashBundle } from './freeze.ts';
import { draftOf, type Project } from './project.ts';
import { namesIn } from './project-files.ts';

const RELEASES = 'releases';
const RESTORE = 'A release never changes: restore the file, and make the change with `stepwell release`.';

/** The hash vouches for the rest. */
const envelope = z.object({
  format: z.literal(RELEASE_FORMAT),
  version: z.int(),
  hash: z.string(),
  bundle: z.object({ agent: z.object({ name: z.string() }) }),
});

const fileOf = (agent: string, version: number): string => `${RELEASES}/${agent}/${version}.json`;

function flawOf(content: Json, agent: string, version: number): string | undefined {
  if (isJsonObject(content) && typeof content.format === 'number' && content.format > RELEASE_FORMAT) {
    return `has format ${content.format}, which is newer than this Stepwell reads. Upgrade Stepwell.`;
  }
  if (!envelope.safeParse(content).success) return `is not a release. ${RESTORE}`;
  const release = content as unknown as Release;
  if (release.hash !== hashBundle(release.bundle)) return `does not match its hash. ${RESTORE}`;
  if (release.bundle.agent.name !== agent) return `holds the agent "${release.bundle.agent.name}". ${RESTORE}`;
  return release.version === version ? undefined : `holds version ${release.version}. ${RESTORE}`;
}

async function readRelease(dir: string, agent: string, version: number): Promise<Release> {
  const file = fileOf(agent, version);
  let content: Json;
  try {
    content = parseJson(normalText(await readFile(join(dir, file), 'utf8')));
  } catch (error) {
    throw new Refusal('invalid', `${file} cannot be read (${messageOf(error)}). ${RESTORE}`);
  }
  const flaw = flawOf(content, agent, version);
  if (flaw) throw new Refusal('invalid', `${file} ${flaw}`);
  return content as unknown as Release;
}

async function versionsOf(dir: string, agent: string): Promise<number[]> {
  const files = (await namesIn(join(dir, RELEASES, agent))).filter((name) => name.endsWith('.json'));
  const stray = files.find((name) => !/^[1-9]\d{0,8}\.json$/.test(name));
  if (stray !== undefined) {
    throw new Refusal('invalid', `${RELEASES}/${agent}/${stray} is not named <version>.json. Rename or remove it.`);
  }
  return files.map((name) => Number.parseInt(name, 10)).sort((a, b) => a - b);
}

/** Every release of a project, by agent and then by version. */
export async function readReleases(dir: string): Promise<Release[]> {
  const releases: Release[] = [];
  for (const agent of await namesIn(join(dir, RELEASES))) {
    for (const version of await versionsOf(dir, agent)) releases.push(await readRelease(dir, agent, version));
  }
  return releases;
}

/** False if the file exists. It appears whole or not at all, since it is linked into place. */
async function writeExclusively(folder: string, name: string, text: string): Promise<boolean> {
  const staged = join(folder, `.${randomUUID()}`);
  await mkdir(folder, { recursive: true });
  try {
    await writeFile(staged, text, { flush: true });
    await link(staged, join(folder, name));
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw error;
  } finally {
    await rm(staged, { force: true });
  }
}

/** Freezes an agent's draft as its next version, unless the latest one has the same content. */
export async function releaseAgent(
  project: Project,
  name: string,
): Promise<{ release: Release; file: string; created: boolean }> {
  const draft = draftOf(project, name);
  // A release cannot be changed, so one that does not compile must not be made.
  compile(draft.bundle.agent, plainFunctionNames);
  const folder = join(project.dir, RELEASES, name);
  for (;;) {
    const last = (await versionsOf(project.dir, name)).at(-1) ?? 0;
    const latest = last > 0 ? await readRelease(project.dir, name, last) : undefined;
    if (latest?.hash === draft.hash) return { release: latest, file: fileOf(name, last), created: false };
    const release = { ...draft, version: last + 1 };
    const text = `${stringifyJson(release, 2)}\n`;
    if (await writeExclusively(folder, `${release.version}.json`, text))
      return { release, file: fileOf(name, release.version), created: true };
  }
}
