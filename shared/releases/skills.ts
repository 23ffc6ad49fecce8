import { readdir } from 'node:fs/promises';
import { join, relative, sep } from 'node:path';
import { parse } from 'yaml';
import type { Skill } from '../definition/release.ts';
import { normalText } from '../definition/source.ts';
import { namesIn, readScript } from './project-files.ts';

const SKILLS = 'skills';
const TEXT_FILE = /\.(md|markdown|txt|csv|tsv|json|ya?ml|xml|html?|sql|js|py)$/i;

/** All of it goes to the model with each call. */
const MAX_SKILL_LENGTH = 200_000;

function split(text: string): Pick<Skill, 'description' | 'instructions'> {
  const [matter = '', yaml = ''] = /^\s*---[ \t]*\n([\s\S]*?)(?<=\n)---[ \t]*(?:\n|$)/.exec(text) ?? [];
  const instructions = text.slice(matter.length).trim();
  if (instructions === '') throw new Error('its SKILL.md has no instructions');
  // Descriptions often hold a colon and no quotes, which is not YAML.
  const unquoted = /^description:[ \t]*([^\s>|"'].*(?:\n[ \t].*)*)/m.exec(yaml)?.[1]?.replaceAll(/\n\s*/g, ' ');
  const description = unquoted ?? parse(yaml, { logLevel: 'error' })?.description;
  return { description: String(description ?? '').trim(), instructions };
}

async function mainFileOf(folder: string): Promise<string | undefined> {
  return (await namesIn(folder)).find((file) => file.toLowerCase() === 'skill.md');
}

export async function skillNames(dir: string): Promise<string[]> {
  const names = await namesIn(join(dir, SKILLS));
  const mains = await Promise.all(names.map((name) => mainFileOf(join(dir, SKILLS, name))));
  return names.filter((_, index) => mains[index]);
}

/** A skill is a folder with a SKILL.md, and the text files that it refers to. */
export async function readSkill(dir: string, name: string): Promise<Skill> {
  const folder = join(dir, SKILLS, name);
  const main = await mainFileOf(folder);
  if (!main) throw new Error(`there is no ${SKILLS}/${name}/SKILL.md`);
  const read = async (path: string): Promise<string> => normalText(await readScript(dir, join(SKILLS, name), path));
  const others = (await readdir(folder, { recursive: true, withFileTypes: true }))
    .filter((entry) => !entry.isDirectory() && TEXT_FILE.test(entry.name))
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)).replaceAll(sep, '/'))
    .filter((path) => path !== main && !/(^|\/)\./.test(path))
    // The same names in the same order, and so the same hash, however the system stores accents.
    .map((path) => [path.normalize('NFC'), path] as const)
    .sort(([one], [other]) => (one < other ? -1 : 1));
  const skill: Skill = { ...split(await read(main)), files: {} };
  let length = skill.instructions.length;
  for (const [shownAs, path] of others) {
    skill.files[shownAs] = await read(path);
    length += skill.files[shownAs].length;
  }
  if (length > MAX_SKILL_LENGTH) throw new Error(`it has ${length} characters, and the limit is ${MAX_SKILL_LENGTH}`);
  return skill;
}
