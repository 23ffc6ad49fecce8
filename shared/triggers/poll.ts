import type { PollTrigger } from '../definition/triggers/poll.ts';
import type { Backend } from '../runs/backend.ts';
import { durationMs } from '../values/duration.ts';
import { Refusal, StepError } from '../values/errors.ts';
import { asText, type Json, type JsonObject, jsonEquals, typeName } from '../values/json.ts';
import { isNumeric } from '../values/numbers.ts';
import { render, renderIfPresent } from '../values/template.ts';
import { noteDelivery } from '../workspace/deliveries.ts';
import { type OpenTrigger, startDelivery } from './open.ts';
import { trackPoll } from './poll-alert.ts';
import { openPollCall } from './poll-call.ts';
import { PollFiles } from './poll-files.ts';
import { checkMark, openPollState, type PollPosition, type PollState } from './poll-state.ts';

/** After this a poll begins no new page or run, so that it is mostly over before the next one is due. */
const POLL_MS = 45_000;

interface Poll {
  backend: Backend;
  opened: OpenTrigger<'poll'>;
  state: PollState;
  files: PollFiles;
  until: number;
  runs: number;
  /** Of the first item that could start no run. It holds the cursor back, but not the other items. */
  fault?: StepError;
}

const isOutOfTime = ({ backend, until }: Poll): boolean =>
  backend.clock.now() > until || backend.stopping?.aborted === true;

/** Undefined where the result has none. */
function markIn(trigger: PollTrigger, setting: 'cursor' | 'nextPage', context: JsonObject): Json | undefined {
  const value = renderIfPresent(trigger[setting] ?? null, context) ?? '';
  return value === '' || value === false ? undefined : checkMark(setting, value);
}

function itemsIn(poll: Poll, result: Json): { id: string; item: Json }[] {
  const { trigger } = poll.opened;
  const items = render(trigger.items, { result }) ?? [];
  if (!Array.isArray(items))
    throw new StepError('type_mismatch', `\`items\` must give a list, but gave ${typeName(items)}. Correct it.`);
  return items.flatMap((item, index) => {
    const id = renderIfPresent(trigger.id, { item });
    if (isNumeric(id) || (typeof id === 'string' && id !== '')) return [{ id: asText(id), item }];
    poll.fault ??= new StepError('missing_id', `\`id\` gives no text or number for item ${index + 1}. Correct it.`);
    return [];
  });
}

/** False if it stopped before the last item. */
async function takeItems(poll: Poll, result: Json): Promise<boolean> {
  const { backend, opened, state } = poll;
  const items = itemsIn(poll, result);
  const ids = items.map(({ id }) => id);
  if (opened.trigger.existing === 'skip' && !state.position.begun) {
    await state.skip(ids);
    return true;
  }
  const skipped = await state.skipped(ids);
  for (const { id, item } of items.filter((_, index) => !skipped[index])) {
    // Each poll gets somewhere, however long the items that it has seen take.
    if (poll.runs >= opened.trigger.maxRuns || (poll.runs > 0 && isOutOfTime(poll))) return false;
    try {
      const alongside = (run: string) =>
        poll.files.giveTo(backend, { organization: opened.organization, id: run }, item);
      const delivery = { input: item, actor: null, dedupe: [{ key: `poll:${id}` }], alongside };
      if (!(await startDelivery(backend, opened, delivery)).duplicate) poll.runs += 1;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      poll.fault ??= new StepError(error.kind, `Item ${id}: ${error.message}`);
    }
  }
  return true;
}

/** Gives where the next poll starts. */
async function readPages(poll: Poll): Promise<PollPosition> {
  const { trigger } = poll.opened;
  const { cursor, begun } = poll.state.position;
  const call = await openPollCall(poll.backend, poll.opened, poll.files);
  let rest = poll.state.position.rest ?? { page: null, cursor };
  for (let pages = 1; ; pages += 1) {
    const { page } = rest;
    const result = await call({ cursor, page });
    const whole = await takeItems(poll, result);
    if (poll.fault) rest = { page, cursor, held: true };
    if (!whole) return { cursor, begun, rest };
    const reached = rest.held ? cursor : (markIn(trigger, 'cursor', { result, cursor, page }) ?? rest.cursor);
    const next = markIn(trigger, 'nextPage', { result, cursor, page });
    if (next === undefined) return { cursor: reached, begun: true };
    if (jsonEquals(next, page))
      throw new StepError('endless_paging', '`nextPage` gave the same page again. Make it give nothing at the end.');
    rest = { ...rest, page: next, cursor: reached };
    if (pages >= trigger.maxPages || isOutOfTime(poll)) return { cursor, begun, rest };
  }
}

/** Starts a run for each item not seen before. Polls may overlap: an item's dedupe key admits one run. */
export async function pollOnce(backend: Backend, opened: OpenTrigger<'poll'>, at: number): Promise<void> {
  const { organization, agent, trigger } = opened;
  // Of ticks that come late together, the last does the work of all.
  if (at + durationMs(trigger.every) <= backend.clock.now()) return;
  const note = (code: string, reason: string): Promise<void> => {
    const about = { agent: agent.name, channel: 'poll', source: trigger.tool };
    return noteDelivery(backend, organization, { ...about, outcome: 'refused', code, reason });
  };
  const state = await openPollState(backend.table, opened);
  const poll: Poll = { backend, opened, state, files: new PollFiles(), until: backend.clock.now() + POLL_MS, runs: 0 };
  try {
    const position = await readPages(poll);
    await state.save(position);
    if (poll.fault) await note(poll.fault.code, `An item started no run, so the cursor stays. ${poll.fault.message}`);
    await trackPoll(backend, opened, poll.fault);
    if (!position.rest) return;
    const limits = `\`maxRuns\` (${trigger.maxRuns}), \`maxPages\` (${trigger.maxPages}) or ${POLL_MS / 1000} seconds`;
    await note('poll_cut_off', `The poll stopped at ${limits}, after ${poll.runs} runs. The next one carries on.`);
  } catch (error) {
    if (!(error instanceof StepError)) throw error;
    backend.log.error('A poll failed. `stepwell deliveries list` has the cause', {
      agent: agent.name,
      code: error.code,
    });
    await note(error.code, `The poll failed, and the next one starts from the same cursor. ${error.message}`);
    // A page's token may have expired.
    await state.save({ ...state.position, rest: undefined });
    await trackPoll(backend, opened, error);
  }
}
