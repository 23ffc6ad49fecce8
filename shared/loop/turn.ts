import { howToPrice, roundUsd } from '../definition/prices.ts';
import { ModelBusy, type Turn, type TurnRequest } from '../models/model.ts';
import { addUsage, effectKey } from '../runs/entries.ts';
import { Pause } from '../runs/interruptions.ts';
import { type Backoff, backoff, beforeEffect, holdUntil, type Place, timeLeft } from '../runs/place.ts';
import { runPartition } from '../runs/run.ts';
import type { ModelChoice } from '../steps/conversation.ts';
import { StepError } from '../values/errors.ts';
import type { Packed } from '../workspace/packed.ts';
import { create, put, read } from '../workspace/records.ts';
import { scrub } from '../workspace/scrub.ts';
import { Reservation } from './budget.ts';
import { budgetsOver, verdictOn } from './budget-ledger.ts';
import { draftingTurn } from './draft.ts';
import { type ChosenModel, chooseModel } from './model-choice.ts';
import { costAtMost, costOf } from './turn-cost.ts';

const TURN_TIMEOUT_MS = 10 * 60_000;

/** A provider that names a time to come back is given more chances than one that just fails. */
const MAX_ATTEMPTS = { failing: 5, throttled: 12 };

/** Stands for a call that the step's own time limit cut short. */
const OUT_OF_TIME: Turn = {
  ...{ stop: 'cut_off', stopReason: 'timeout', text: '', calls: [], raw: null },
  tokens: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
};

interface TakenTurn {
  state: 'done';
  model: string;
  scripted: boolean;
  turn: Packed<Turn>;
  startedAt: number;
  endedAt: number;
  /** Absent if it is unknown. */
  costUsd?: number | undefined;
  /** Which budget was spent once it had been taken. */
  overBudget?: string | undefined;
}

/** A budget was spent before the turn could begin. A retry of the run asks again, since it may have been raised. */
interface StoppedTurn {
  state: 'stopped';
  overBudget: string;
  epoch: number;
}

export type TurnRecord = { kind: 'turn'; name: string } & (Backoff | TakenTurn | StoppedTurn);

export type TurnQuestion = ModelChoice &
  Pick<TurnRequest, 'system' | 'messages' | 'tools' | 'answerSchema'> & {
    /** For this step. */
    maxBudgetUsd?: number | undefined;
  };

/** `overBudget` says which budget is spent. With no turn, it was spent before this one could be taken. */
export type TurnResult = { turn: Turn; overBudget?: string | undefined } | { turn?: undefined; overBudget: string };

/** Gives each turn of the run its own number, and the same one if it is asked again. */
async function turnNumber({ backend: { table }, run, path }: Place, name: string, connection: string): Promise<number> {
  const counterKey = { pk: runPartition(run), sk: `script#${connection}` };
  const ownKey = { pk: runPartition(run), sk: `script#${connection}#${path}#${name}` };
  for (;;) {
    const [own, counter] = await Promise.all([read<number>(table, ownKey), read<number>(table, counterKey)]);
    if (own) return own.value;
    const taken = counter?.value ?? 0;
    if (await table.write([put(counterKey, counter, taken + 1), create(ownKey, taken)])) return taken;
  }
}

interface Asking {
  place: Place;
  name: string;
  question: TurnQuestion;
  chosen: ChosenModel;
  attempts: number;
}

async function ask({ place, name, question, chosen, attempts }: Asking): Promise<Backoff | TakenTurn> {
  const { clock } = place.backend;
  const { credentialId, model, scripted, secrets } = chosen;
  const startedAt = clock.now();
  try {
    const turnsBefore = (): Promise<number> => turnNumber(place, name, credentialId);
    const request = { ...question, model, turnsBefore, timeoutMs: timeLeft(place, TURN_TIMEOUT_MS) };
    const [turn, tariff] = await Promise.all([draftingTurn(place, chosen, request), chosen.tariff()]);
    const packed = await place.journal.pack(scrub(turn, secrets));
    const costUsd = costOf(tariff, turn.tokens);
    const overBudget = stepVerdict(place, question, costUsd);
    return { state: 'done', model, scripted, turn: packed, startedAt, endedAt: clock.now(), costUsd, overBudget };
  } catch (error) {
    if (!(error instanceof ModelBusy)) throw error;
    const endedAt = clock.now();
    if (place.work.ms + endedAt - startedAt >= (place.work.limitMs ?? Infinity)) {
      return { state: 'done', model, scripted, turn: { value: OUT_OF_TIME }, startedAt, endedAt };
    }
    if (attempts < MAX_ATTEMPTS[error.retryAfterMs === undefined ? 'failing' : 'throttled']) {
      return backoff(place, attempts, error.retryAfterMs);
    }
    throw new StepError('model_unavailable', `${model} gave no answer in ${attempts} attempts. ${error.message}`);
  }
}

/** On the step's own budget, once `moreUsd` is added. A cost that is unknown may have been any amount. */
function stepVerdict(
  { trace, node }: Place,
  { maxBudgetUsd }: TurnQuestion,
  moreUsd: number | undefined,
): string | undefined {
  if (maxBudgetUsd === undefined) return undefined;
  const spentUsd = trace.usage ? trace.usage.costUsd : 0;
  if (spentUsd !== undefined && moreUsd !== undefined)
    return verdictOn(`"${node}"`, maxBudgetUsd, roundUsd(spentUsd + moreUsd));
  return `The budget of "${node}" may be spent: a call had no price, or its server counted no tokens.`;
}

function staged({ place, name }: Asking, state: Backoff | TakenTurn | StoppedTurn): TurnRecord {
  const record: TurnRecord = { kind: 'turn', name, ...state };
  place.journal.stage(effectKey(place.run, place.path, name), record);
  return record;
}

const stopped = (asking: Asking, overBudget: string): TurnRecord =>
  staged(asking, { state: 'stopped', overBudget, epoch: asking.place.run.epoch });

const isFinal = ({ run }: Place, record: TurnRecord): boolean =>
  record.state === 'done' || (record.state === 'stopped' && record.epoch >= run.epoch);

async function askReserved(asking: Asking, reservation: Reservation, mostUsd: number): Promise<TurnRecord> {
  const { place, name } = asking;
  const refusal = await reservation.admit();
  if (refusal) return stopped(asking, refusal);
  const taken = await ask(asking);
  if (taken.state === 'backoff') return staged(asking, taken);
  const key = effectKey(place.run, place.path, name);
  const stored = await reservation.settle<TurnRecord>(taken.costUsd ?? mostUsd, {
    key,
    stands: (record) => isFinal(place, record),
    recordFor: (overBudget) => ({ kind: 'turn', name, ...taken, overBudget: taken.overBudget ?? overBudget }),
  });
  place.journal.learn(key, stored);
  return stored.value;
}

async function askWithinBudgets(asking: Asking): Promise<TurnRecord> {
  const { place, question, chosen } = asking;
  const budgets = await budgetsOver(place);
  // The daily budget is there unasked, so it leaves a model with no known price alone.
  const limited = budgets.some(({ setting }) => setting === 'maxBudgetUsd') || question.maxBudgetUsd !== undefined;
  const tariff = limited || budgets.length > 0 ? await chosen.tariff() : undefined;
  if (limited && !tariff) {
    const message = `This step is under a \`maxBudgetUsd\`, and the price of ${chosen.model} is not known.`;
    throw new StepError('unknown_price', `${message} ${howToPrice(chosen.credentialId)}`);
  }
  const refusal = stepVerdict(place, question, 0);
  if (refusal) return stopped(asking, refusal);
  if (!tariff || budgets.length === 0) {
    await beforeEffect(place, TURN_TIMEOUT_MS);
    return staged(asking, await ask(asking));
  }
  const usd = costAtMost(tariff, question);
  const model = `${chosen.credentialId} ${chosen.model}`;
  const reservation = new Reservation(place, budgets, { model, usd, timeoutMs: TURN_TIMEOUT_MS });
  return askReserved(asking, reservation, usd).finally(() => reservation.close());
}

function account({ trace, work }: Place, record: TakenTurn, { tokens }: Turn): void {
  trace.startedAt ??= record.startedAt;
  work.ms += record.endedAt - record.startedAt;
  trace.model = record.model;
  if (record.scripted) trace.scripted = true;
  trace.usage = addUsage(trace.usage, {
    modelCalls: 1,
    inputTokens: tokens.input,
    outputTokens: tokens.output,
    cacheReadTokens: tokens.cacheRead,
    cacheWriteTokens: tokens.cacheWrite,
    costUsd: record.costUsd,
  });
}

/** Asks the model, or gives what it said before. The turn is stored before any effect that follows. */
export async function takeTurn(place: Place, name: string, question: TurnQuestion): Promise<TurnResult> {
  let record = await place.journal.get<TurnRecord>(effectKey(place.run, place.path, name));
  if (!record || !isFinal(place, record)) {
    const earlier = record?.state === 'backoff' ? record : undefined;
    if (earlier) holdUntil(place, earlier.notBefore);
    const chosen = await chooseModel(place, question);
    record = await askWithinBudgets({ place, name, question, chosen, attempts: (earlier?.attempts ?? 0) + 1 });
  }
  if (record.state === 'backoff') throw new Pause(record.notBefore, 'busy');
  if (record.state === 'stopped') return { overBudget: record.overBudget };
  const turn = await place.journal.unpack(record.turn);
  account(place, record, turn);
  return { turn, overBudget: record.overBudget };
}
