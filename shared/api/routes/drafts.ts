import { z } from 'zod';
import { isModelConnection } from '../../definition/config.ts';
import { listBases } from '../../knowledge/bases.ts';
import type { DraftFolder, Saved, TextFile } from '../../runs/project-files.ts';
import { Refusal } from '../../values/errors.ts';
import { type AgentRecord, agentKey } from '../../workspace/agents.ts';
import { type AuditEvent, audited } from '../../workspace/audit.ts';
import { read } from '../../workspace/records.ts';
import { readCurrentConfig } from '../../workspace/settings.ts';
import { authorOf } from '../auth.ts';
import {
  checkView,
  type DraftsContextView,
  type DraftView,
  draftSummaryView,
  draftsContextView,
  draftView,
  layoutView,
  releasedView,
  scriptView,
} from '../draft-views.ts';
import { type Call, pageOf, type Route, route } from '../route.ts';

type AnyCall = Call<unknown, unknown>;

const revision = z.string().min(1).max(100);
const saving = z.strictObject({
  text: z.string(),
  revision: revision.nullable().describe('Of the file that the text was made from; null makes a new file.'),
});
const scriptQuery = z.object({ file: z.string().max(400).describe("A code step's `file`.") });

export async function folderOf({ backend, organization }: AnyCall): Promise<DraftFolder> {
  if (backend.projectFiles) return backend.projectFiles(organization);
  throw new Refusal(
    'not_found',
    'This host has no project files. Edit drafts on `stepwell dev`, then release and deploy.',
  );
}

async function audit(call: AnyCall, event: AuditEvent): Promise<void> {
  await call.backend.table.write([audited(call.backend, call.organization, authorOf(call), event)]);
}

async function noteSaved(call: AnyCall, { changed, ...saved }: Saved): Promise<TextFile> {
  const details = { file: saved.file, revision: saved.revision };
  if (changed) await audit(call, { action: 'draft.saved', target: call.param('agent'), details });
  return saved;
}

/** The host keeps the last good draft of a faulty file, so a caller needs to know which one a run would take. */
async function presentDraft(call: AnyCall, folder: DraftFolder, saved: TextFile): Promise<DraftView> {
  const agent = call.param('agent');
  const key = agentKey(call.organization, agent);
  const view = { ...saved, layout: await folder.readLayout(agent) };
  const look = async (): Promise<Pick<DraftView, 'faults' | 'served'>> => {
    const { faults, hash } = await folder.check(agent, saved.text);
    const draft = (await read<AgentRecord>(call.backend.table, key))?.value.draft;
    return { faults, served: hash !== undefined && hash === draft?.hash };
  };
  let state = await look();
  let reason: string | undefined;
  if (!state.served && state.faults.length === 0) {
    reason = await folder.reload();
    state = await look();
  }
  if (state.served) return { ...view, ...state };
  reason ??=
    state.faults.length > 0 ? `${saved.file} has faults. Mend them and save.` : 'It has just changed. Open it again.';
  return { ...view, ...state, notServed: reason };
}

export async function contextOf(call: AnyCall): Promise<DraftsContextView> {
  const folder = await folderOf(call);
  const config = await readCurrentConfig(call.backend, call.organization);
  const { connections = {}, defaultModel = null, members } = config;
  return {
    connections: Object.entries(connections).map(([name, each]) => ({
      name,
      type: each.type,
      model: isModelConnection(each),
    })),
    defaultModel,
    skills: await folder.skills(),
    knowledge: (await listBases(call.backend, config)).map(({ base }) => base),
    agents: (await folder.list()).map(({ agent }) => agent),
    members,
  };
}

export const draftRoutes: Route[] = [
  route({
    method: 'get',
    path: '/v1/drafts',
    summary: "List the agents' files, faulty ones too. Only `stepwell dev` serves the routes of drafts.",
    access: 'builder',
    answer: pageOf(draftSummaryView),
    handle: async (call) => ({ items: await (await folderOf(call)).list(), cursor: null }),
  }),
  route({
    method: 'get',
    path: '/v1/drafts-context',
    summary: 'List what a draft can name: connections, skills, knowledge bases, agents and members.',
    access: 'builder',
    answer: draftsContextView,
    handle: contextOf,
  }),
  route({
    method: 'get',
    path: '/v1/drafts/{agent}',
    summary: "Read an agent's file, with its faults.",
    access: 'builder',
    answer: draftView,
    async handle(call) {
      const folder = await folderOf(call);
      return presentDraft(call, folder, await folder.read(call.param('agent')));
    },
  }),
  route({
    method: 'put',
    path: '/v1/drafts/{agent}',
    summary: "Save an agent's file, faulty or not, unless it has changed since that revision.",
    access: 'builder',
    body: saving.extend({ layout: layoutView.optional() }),
    answer: draftView,
    async handle(call) {
      const { body, param } = call;
      const folder = await folderOf(call);
      const saved = await folder.save(param('agent'), body);
      const file = await noteSaved(call, saved);
      if (body.layout) await folder.saveLayout(param('agent'), body.layout);
      if (saved.changed) await folder.reload();
      return presentDraft(call, folder, file);
    },
  }),
  route({
    method: 'post',
    path: '/v1/drafts/{agent}/check',
    summary: "Find the faults of a text as if it were the agent's file. Nothing is saved.",
    access: 'builder',
    body: saving.pick({ text: true }),
    answer: checkView,
    async handle(call) {
      const { faults } = await (await folderOf(call)).check(call.param('agent'), call.body.text);
      return { faults };
    },
  }),
  route({
    method: 'post',
    path: '/v1/drafts/{agent}/release',
    summary: "Release an agent's saved file, unless it has changed since that revision.",
    access: 'builder',
    body: z.strictObject({ revision }),
    answer: releasedView,
    async handle(call) {
      const agent = call.param('agent');
      const folder = await folderOf(call);
      const made = await folder.release(agent, call.body.revision);
      const { version, hash, file, created } = made;
      if (created) await audit(call, { action: 'release.created', target: agent, details: { version, hash } });
      const reason = await folder.reload();
      if (reason) throw new Refusal('conflict', `${file} is written, but the host cannot serve it yet. ${reason}`);
      return { agent, ...made };
    },
  }),
  route({
    method: 'get',
    path: '/v1/drafts/{agent}/script',
    summary: 'Read the file that a code step names.',
    access: 'builder',
    query: scriptQuery,
    answer: scriptView,
    handle: async (call) => (await folderOf(call)).readScript(call.query.file),
  }),
  route({
    method: 'put',
    path: '/v1/drafts/{agent}/script',
    summary: 'Save the file that a code step names, unless it has changed since that revision.',
    access: 'builder',
    query: scriptQuery,
    body: saving,
    answer: scriptView,
    async handle(call) {
      const folder = await folderOf(call);
      const saved = await folder.saveScript(call.query.file, call.body);
      const file = await noteSaved(call, saved);
      if (saved.changed) await folder.reload();
      return file;
    },
  }),
];
