import { z } from 'zod';
import type { Platform } from '../platform/ports.ts';
import { CHILD_PREFIX, type ChildRecord } from '../runs/children.ts';
import { EFFECT_PREFIX, effectPlace, type Failure, STEP_PREFIX, type StepEntry, usageOf } from '../runs/entries.ts';
import type { Run } from '../runs/run.ts';
import { topSteps } from '../runs/step-list.ts';
import { anyValue } from '../steps/fields.ts';
import type { CallRecord } from '../tools/call-record.ts';
import type { Json, JsonObject } from '../values/json.ts';
import { ASKED_PREFIX, readWait } from '../waits/wait.ts';
import { readBundle } from '../workspace/bundles.ts';
import { type Packed, unpack } from '../workspace/packed.ts';
import type { Stored } from '../workspace/records.ts';
import { presentEffects } from './present-effects.ts';
import { presentRetries, presentStepDetail, presentSummary } from './present-run.ts';
import { presentWait } from './present-wait.ts';

export const exportItemView = z.object({
  kind: z.enum(['run', 'step', 'effect', 'wait', 'child', 'piece']),
  value: anyValue.describe(
    'A `piece` is `{ base64, sha256, last }`: part of the JSON of one item that is too large for a page.',
  ),
});
export type ExportItem = z.output<typeof exportItemView>;

const item = (kind: ExportItem['kind'], value: object): ExportItem => ({ kind, value: value as Json });

const whole = async ({ blobs }: Platform, packed: Packed<unknown> | undefined): Promise<unknown> =>
  packed && unpack(blobs, packed);

const wholeFailure = async (platform: Platform, failure: Failure): Promise<object> => ({
  ...failure,
  details: await whole(platform, failure.details),
});

async function runItem(platform: Platform, run: Run): Promise<ExportItem> {
  const definitionOf = (hash: string): Promise<unknown> => readBundle(platform, run.organization, hash);
  const earlier = [...new Set(run.retries?.map(({ release }) => release))].filter((hash) => hash !== run.release);
  return item('run', {
    ...presentSummary(run),
    organization: run.organization,
    member: run.member ?? null,
    trigger: await whole(platform, run.trigger),
    output: (await whole(platform, run.output)) ?? null,
    usage: usageOf(await topSteps(platform, run)) ?? {},
    uncertainWrites: run.uncertainWrites ?? [],
    retries: presentRetries(run) ?? [],
    release: run.release,
    definition: await definitionOf(run.release),
    earlierDefinitions: Object.fromEntries(
      await Promise.all(earlier.map(async (hash) => [hash, await definitionOf(hash)])),
    ),
  });
}

async function stepItem(platform: Platform, entry: StepEntry): Promise<ExportItem> {
  const { outputBytes, errorDetails: _inError, ...step } = await presentStepDetail(platform, entry);
  return item('step', {
    ...step,
    ...(entry.status === 'failed'
      ? { error: await wholeFailure(platform, entry.error) }
      : outputBytes && { output: await whole(platform, entry.output) }),
    epoch: entry.epoch,
    order: entry.order,
  });
}

async function effectItem(platform: Platform, { key, value }: Stored<unknown>): Promise<ExportItem | undefined> {
  const [effect] = await presentEffects(platform, [value as JsonObject], Infinity);
  if (!effect) return undefined;
  const record = value as CallRecord;
  const { approval } = record;
  return item('effect', {
    ...effectPlace(key),
    ...(effect as JsonObject),
    ...(record.state === 'failed' && { error: await wholeFailure(platform, record.error) }),
    ...(approval && { approval: { ...approval, edited: await whole(platform, approval.edited) } }),
  });
}

async function waitItem(platform: Platform, run: Run, id: string): Promise<ExportItem> {
  const { value: wait } = await readWait(platform, run.organization, id);
  return item('wait', { ...(await presentWait(platform, wait, 'whole')), answer: await whole(platform, wait.answer) });
}

/** What an export shows of one of a run's records, with every value whole. Bookkeeping gives undefined. */
export async function presentRecord(
  platform: Platform,
  run: Run,
  record: Stored<unknown>,
): Promise<ExportItem | undefined> {
  const { sk } = record.key;
  if (sk === 'run') return runItem(platform, record.value as Run);
  if (sk.startsWith(STEP_PREFIX)) return stepItem(platform, record.value as StepEntry);
  if (sk.startsWith(EFFECT_PREFIX)) return effectItem(platform, record);
  if (sk.startsWith(ASKED_PREFIX)) return waitItem(platform, run, record.value as string);
  return sk.startsWith(CHILD_PREFIX) ? item('child', record.value as ChildRecord) : undefined;
}
