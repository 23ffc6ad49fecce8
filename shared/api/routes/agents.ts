import pLimit from 'p-limit';
import { z } from 'zod';
import { promote, rollBack, setPaused } from '../../releases/live.ts';
import { type AgentRecord, currentRelease, listAgents, listReleases, readAgent } from '../../workspace/agents.ts';
import { readBundle } from '../../workspace/bundles.ts';
import { reachesAgent } from '../agent-limit.ts';
import { listedAgentView } from '../agent-views.ts';
import { authorOf } from '../auth.ts';
import { pageOf, type Route, route } from '../route.ts';
import { type AgentView, agentDetailView, agentView, isoTime } from '../views.ts';

const READS_AT_ONCE = 16;

function presentAgent({ name, live, draft, paused }: AgentRecord): AgentView {
  return { name, live: live ? Number(live.version) : null, hasDraft: draft !== undefined, paused };
}

const moveRoute = (verb: string, summary: string, move: typeof promote): Route =>
  route({
    method: 'post',
    path: `/v1/agents/{agent}/${verb}`,
    summary,
    access: 'builder',
    tie: 'agent',
    body: z.strictObject({ version: z.int().min(1) }),
    answer: agentView,
    handle: async (call) =>
      presentAgent(await move(call.backend, call.organization, call.param('agent'), call.body.version, authorOf(call))),
  });

const pauseRoute = (verb: string, summary: string, paused: boolean): Route =>
  route({
    method: 'post',
    path: `/v1/agents/{agent}/${verb}`,
    summary,
    access: 'builder',
    tie: 'agent',
    answer: agentView,
    handle: async (call) =>
      presentAgent(await setPaused(call.backend, call.organization, call.param('agent'), paused, authorOf(call))),
  });

export const agentRoutes: Route[] = [
  moveRoute('promote', 'Make a release live. Open runs keep theirs.', promote),
  moveRoute('rollback', 'Make an earlier release live. Open runs keep theirs.', rollBack),
  pauseRoute('pause', 'Refuse new runs. Open runs go on.', true),
  pauseRoute('resume', 'Take new runs again.', false),
  route({
    method: 'get',
    path: '/v1/agents',
    summary: 'List agents.',
    access: 'viewer',
    tie: 'handler',
    answer: pageOf(listedAgentView),
    async handle(call) {
      const { backend, organization } = call;
      const records = await listAgents(backend, organization);
      const reached = records.filter(({ name, live, draft }) => (live ?? draft) && reachesAgent(call, name));
      const items = await pLimit(READS_AT_ONCE).map(reached, async (record) => {
        const { agent } = await readBundle(backend, organization, currentRelease(record).hash);
        return { ...presentAgent(record), trigger: agent.trigger.type, description: agent.description };
      });
      return { items, cursor: null };
    },
  }),
  route({
    method: 'get',
    path: '/v1/agents/{agent}',
    summary: 'Read an agent, with its releases.',
    access: 'viewer',
    tie: 'agent',
    answer: agentDetailView,
    async handle({ backend, organization, param }) {
      const agent = await readAgent(backend, organization, param('agent'));
      const releases = await listReleases(backend, organization, agent.name);
      return {
        ...presentAgent(agent),
        releases: releases.map(({ version, hash, registeredAt }) => ({
          version,
          hash,
          registeredAt: isoTime(registeredAt),
        })),
      };
    },
  }),
];
