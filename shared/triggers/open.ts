import type { Agent } from '../definition/agent.ts';
import type { Trigger } from '../definition/trigger.ts';
import type { Backend } from '../runs/backend.ts';
import type { TriggerData } from '../runs/run.ts';
import { type Started, type StartRequest, startRun } from '../runs/start.ts';
import { Refusal } from '../values/errors.ts';
import { type AgentRecord, currentRelease, type Registered, readAgent, refuseIfPaused } from '../workspace/agents.ts';
import { readBundle } from '../workspace/bundles.ts';
import { authoredDedupe } from './authored-dedupe.ts';

/** An agent's trigger, as the release that triggers start has it. */
export interface OpenTrigger<Type extends Trigger['type'] = Trigger['type']> {
  organization: string;
  record: AgentRecord;
  release: Registered;
  agent: Agent;
  trigger: Extract<Trigger, { type: Type }>;
}

export async function openTrigger<Type extends Trigger['type']>(
  backend: Backend,
  { organization, agent: name }: { organization: string; agent: string },
  type: Type,
): Promise<OpenTrigger<Type>> {
  const record = await readAgent(backend, organization, name);
  const release = currentRelease(record);
  const { agent } = await readBundle(backend, organization, release.hash);
  if (agent.trigger.type !== type) throw new Refusal('not_found', `${name} has no ${type} trigger.`);
  return { organization, record, release, agent, trigger: agent.trigger as OpenTrigger<Type>['trigger'] };
}

export type Delivery = Omit<TriggerData, 'type'> &
  Omit<StartRequest, 'organization' | 'release' | 'trigger' | 'parent'>;

/** Starts the run of a delivery that has been verified: as `runAs` unless it names a member, and under the author's `dedupeKey` too. */
export async function startDelivery(
  backend: Backend,
  opened: Omit<OpenTrigger, 'trigger'>,
  delivery: Delivery,
): Promise<Started> {
  const { organization, record, release, agent } = opened;
  const { input, actor, headers = {}, member, dedupe, ...rest } = delivery;
  refuseIfPaused(record);
  const trigger: TriggerData = { type: agent.trigger.type, input, actor, headers };
  const runAs = 'runAs' in agent.trigger ? agent.trigger.runAs : undefined;
  const keys = [...dedupe, ...(await authoredDedupe(agent, trigger))];
  return startRun(backend, { ...rest, organization, release, trigger, member: member ?? runAs, dedupe: keys });
}
