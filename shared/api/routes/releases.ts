import { recurrenceOf } from '../../definition/recurrence.ts';
import { addressesOf } from '../../triggers/addresses.ts';
import { firingsOf } from '../../triggers/firings.ts';
import { Refusal } from '../../values/errors.ts';
import { currentRelease, type Registered, readAgent, readRelease, takesRuns } from '../../workspace/agents.ts';
import { readBundle } from '../../workspace/bundles.ts';
import { releaseContentView, triggerView } from '../agent-views.ts';
import { type Call, type Route, route } from '../route.ts';

async function namedRelease({ backend, organization, param }: Call<unknown, unknown>): Promise<Registered> {
  const { name, draft } = await readAgent(backend, organization, param('agent'));
  const version = param('version');
  if (/^[1-9]\d{0,5}$/.test(version)) return readRelease(backend, organization, name, Number(version));
  if (version !== 'draft') throw new Refusal('invalid', 'Name a release by its number, or as `draft`.');
  if (!draft) throw new Refusal('not_found', `${name} has no draft here. Name a release by its number.`);
  return draft;
}

export const releaseRoutes: Route[] = [
  route({
    method: 'get',
    path: '/v1/agents/{agent}/releases/{version}',
    summary: 'Read what a release holds, by its number or as `draft`.',
    access: 'viewer',
    tie: 'agent',
    answer: releaseContentView,
    async handle(call) {
      const { version, hash } = await namedRelease(call);
      return { version, hash, bundle: await readBundle(call.backend, call.organization, hash) };
    },
  }),
  route({
    method: 'get',
    path: '/v1/agents/{agent}/trigger',
    summary: "Read an agent's addresses and next firings.",
    access: 'viewer',
    tie: 'agent',
    answer: triggerView,
    async handle({ backend, organization, config, param }) {
      const record = await readAgent(backend, organization, param('agent'));
      const { version, hash } = currentRelease(record);
      const { agent } = await readBundle(backend, organization, hash);
      return {
        type: agent.trigger.type,
        version,
        addresses: addressesOf(backend.publicUrl, config, agent),
        recurrence: recurrenceOf(agent.trigger),
        nextFirings: takesRuns(record) ? await firingsOf(agent.trigger, backend.clock.now()) : [],
      };
    },
  }),
];
