import type { Backend } from '../runs/backend.ts';
import type { Actor, TriggerData } from '../runs/run.ts';
import { type Started, startRun } from '../runs/start.ts';
import { Refusal } from '../values/errors.ts';
import { readAnswer } from '../values/form/answer.ts';
import { type FormField, fieldList } from '../values/form/fields.ts';
import { canonicalJson, type Json } from '../values/json.ts';
import { schemaFaults } from '../values/schema.ts';
import { currentRelease, type Registered, readAgent, readRelease, refuseIfPaused } from '../workspace/agents.ts';
import { readBundle } from '../workspace/bundles.ts';
import { sha256 } from '../workspace/ids.ts';
import { authoredDedupe } from './authored-dedupe.ts';

export interface ManualStart {
  organization: string;
  agent: string;
  /** The draft on the embedded host and the live release on AWS, if left out. */
  version?: number | undefined;
  input: Json;
  /** The member who starts it, if a person does. */
  member?: string | undefined;
  idempotencyKey?: string | undefined;
}

async function releaseFor(backend: Backend, { organization, agent, version }: ManualStart): Promise<Registered> {
  const record = await readAgent(backend, organization, agent);
  refuseIfPaused(record);
  return version === undefined ? currentRelease(record) : readRelease(backend, organization, agent, version);
}

/** Any agent can be started this way, whatever its trigger. */
export async function startManually(backend: Backend, start: ManualStart): Promise<Started> {
  const { organization, member, idempotencyKey } = start;
  const release = await releaseFor(backend, start);
  const { agent } = await readBundle(backend, organization, release.hash);
  const fields = agent.trigger.type === 'form' && fieldList<FormField>(agent.trigger.fields);
  const input = fields ? readAnswer(fields, start.input) : start.input;
  const schema = agent.trigger.type === 'manual' ? agent.trigger.schema : undefined;
  const faults = schema ? await schemaFaults(schema, input) : [];
  if (faults.length > 0) throw new Refusal('invalid', `The input misses the agent's schema: ${faults.join('; ')}`);
  const actor: Actor | null = member === undefined ? null : { id: member, email: member, verified: true };
  const trigger: TriggerData = { type: 'manual', input, actor, headers: {} };
  const dedupe = await authoredDedupe(agent, trigger);
  if (idempotencyKey) dedupe.unshift({ key: `api:${idempotencyKey}`, fingerprint: sha256(canonicalJson(input)) });
  const runAs = 'runAs' in agent.trigger ? agent.trigger.runAs : undefined;
  return startRun(backend, { organization, release, trigger, member: member ?? runAs, attended: true, dedupe });
}
