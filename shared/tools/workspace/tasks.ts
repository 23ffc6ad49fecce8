import type { WorkspaceArgs } from '../../definition/workspace-tools.ts';
import { StepError } from '../../values/errors.ts';
import { normalAddress } from '../../values/members.ts';
import { type Items, listItems, readItem } from '../../workspace/items.ts';
import { findMember } from '../../workspace/members.ts';
import { readConfig } from '../../workspace/settings.ts';
import type { Tool, ToolPlace } from '../tool.ts';
import { ownTool } from './define.ts';
import { saveOnce } from './once.ts';
import { PAGE_SIZE, pageOf } from './parts.ts';

const NEW_TASK = { title: '', description: '', status: 'open', assignee: null, due: null, projectId: null } as const;

async function taskChanges(
  { backend, run }: ToolPlace,
  { assignee, due, projectId, ...plain }: Omit<WorkspaceArgs<'update_task'>, 'id'>,
): Promise<Partial<Items['task']>> {
  const email = assignee && normalAddress(assignee);
  if (email && !findMember(await readConfig(backend, run.organization), email)) {
    throw new StepError('invalid_arguments', `${assignee} is not a member. Assign the task to a member, or to nobody.`);
  }
  if (projectId) await readItem(backend, run.organization, 'project', projectId);
  const given = Object.entries({ assignee: email, due, projectId }).filter(([, value]) => value !== undefined);
  return { ...plain, ...Object.fromEntries(given.map(([field, value]) => [field, value || null])) };
}

export const tools: Tool[] = [
  ownTool('list_tasks', async ({ backend, run }, filter) =>
    pageOf(await listItems(backend, run.organization, 'task', { limit: PAGE_SIZE, ...filter })),
  ),
  ownTool('list_projects', async ({ backend, run }, filter) =>
    pageOf(await listItems(backend, run.organization, 'project', { limit: PAGE_SIZE, ...filter })),
  ),
  ownTool(
    'create_task',
    (place, args, key) =>
      saveOnce(place, key, {
        kind: 'task',
        fields: async () => ({ ...NEW_TASK, ...(await taskChanges(place, args)) }),
      }),
    ({ title }) => `Create the task "${title}"`,
  ),
  ownTool(
    'update_task',
    (place, { id, ...args }, key) =>
      saveOnce(place, key, {
        kind: 'task',
        id,
        fields: async (task) => ({ ...task, ...(await taskChanges(place, args)) }),
      }),
    ({ id }) => `Change the task ${id}`,
  ),
  ownTool(
    'create_project',
    (place, { name, description = '', status = 'active' }, key) =>
      saveOnce(place, key, { kind: 'project', fields: () => ({ name, description, status }) }),
    ({ name }) => `Create the project "${name}"`,
  ),
  ownTool(
    'update_project',
    (place, { id, ...args }, key) =>
      saveOnce(place, key, { kind: 'project', id, fields: (project) => ({ ...project, ...args }) }),
    ({ id }) => `Change the project ${id}`,
  ),
];
