import type { ReactNode } from 'react';
import { objectOf } from '../../../shared/values/json.ts';
import { ROLE_PREFIX, ROLES } from '../../../shared/values/members.ts';
import type { Completions } from '../../ui/code-editor.tsx';
import { type Form, type Slot, useForm } from './form.ts';
import type { ControlProps } from './frame.tsx';
import { approvalsBefore } from './references.ts';
import { ChoiceControl, TextControl } from './scalars.tsx';
import type { Schema } from './schema.ts';

/** The name of the setting that a slot is, or is an item of. */
const settingName = ({ path }: Slot): string => String(path.findLast((key) => typeof key === 'string'));

function connectionsFor({ path }: Slot, { subject, project }: Form): string[] {
  const wantsHttp = subject.type === 'http' || path[0] === 'args';
  const { connections = [] } = project.context ?? {};
  return connections.filter(({ type, model }) => (wantsHttp ? type === 'http' : model)).map(({ name }) => name);
}

const toolNames = (_slot: Slot, { project }: Form): string[] => (project.tools ?? []).map(({ name }) => name);

const addresses = ({ project }: Form): string[] => (project.context?.members ?? []).map(({ email }) => email);

/** Settings that name one of a known set. */
const PICKED = new Map<string, (slot: Slot, form: Form) => string[] | undefined>([
  ['credentialId', connectionsFor],
  ['tool', toolNames],
  ['allowedTools', toolNames],
  ['skill', (_slot, { project }) => project.context?.skills],
  ['skills', (_slot, { project }) => project.context?.skills],
  ['knowledge', (_slot, { project }) => project.context?.knowledge],
  ['agent', (_slot, { project, agent }) => project.context?.agents.filter((name) => name !== agent.name)],
  ['runAs', (_slot, form) => addresses(form)],
  ['approvedBy', (_slot, { agent, at }) => approvalsBefore(agent, at)],
  [
    'reply',
    (_slot, { agent }) =>
      Object.entries(objectOf(agent.nodes)).flatMap(([id, node]) => (objectOf(node).type === 'note' ? [] : id)),
  ],
]);

const PEOPLE = ['approvers', 'exclude', 'to'];

/** A tool's arguments and a branch's options may have any name, and mean something else by it. */
const isOwn = ({ path }: Slot): boolean =>
  path.filter((key) => typeof key === 'string').length === 1 ||
  path[0] === 'approval' ||
  path.join() === 'args,credentialId';

export const isPicked = (slot: Slot): boolean => isOwn(slot) && PICKED.has(settingName(slot));

/** What the project adds to a setting's schema: what the chosen tool does, and the default model. */
function learnt({ path, value }: Slot, { project, subject }: Form): Schema {
  const name = path.join();
  const tool = name === 'tool' ? project.tools?.find((each) => each.name === value) : undefined;
  if (tool) return { description: tool.description };
  const isModel = subject.type !== 'http' && (name === 'credentialId' || name === 'model');
  return isModel ? { default: project.context?.defaultModel?.[name] } : {};
}

/** Text, with what the project has for it on offer. */
export function PickerControl({ slot: given, tools }: ControlProps): ReactNode {
  const form = useForm();
  const slot = { ...given, schema: { ...given.schema, ...learnt(given, form) } };
  if (isPicked(slot)) {
    const choices = PICKED.get(settingName(slot))?.(slot, form) ?? [];
    return <ChoiceControl slot={slot} tools={tools} choices={choices} />;
  }
  if (!isOwn(slot) || !PEOPLE.includes(settingName(slot))) return <TextControl slot={slot} tools={tools} />;
  const people = [...addresses(form), ...ROLES.map((role) => ROLE_PREFIX + role)];
  const suggest: Completions = (before, after) =>
    before.includes('{') || after !== '' || people.includes(before)
      ? undefined
      : { from: 0, options: people.map((label) => ({ label })) };
  return <TextControl slot={slot} tools={tools} suggest={suggest} />;
}
