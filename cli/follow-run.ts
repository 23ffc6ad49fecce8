import { setTimeout as sleep } from 'node:timers/promises';
import type { RunView } from '../shared/api/views.ts';
import { type Client, Declined } from './clients/client.ts';
import { CommandError } from './errors.ts';
import { type CommonOptions, EXIT, jsonLines, note, type Result } from './output.ts';
import { Progress } from './progress.ts';
import { readPage, runDocument, wholeRun } from './read-run.ts';
import { headline, stepLines, waitLines } from './trace.ts';

/** A finished step shows within this time, or the longer one once the run fills a page. Its end shows at once. */
export const POLL_SECONDS = 0.2;
const LONG_RUN_POLL_SECONDS = 1;

const FOLLOWED_TIMER_MS = 15 * 60_000;
const SHOWN_WAITS = 10;

const BACK_OFFS_MS = [500, 1000, 2000, 4000, 8000];

const mayPass = (error: unknown): boolean =>
  (error instanceof CommandError && error.code === 'throttled') ||
  (error instanceof Declined && [429, 502, 503, 504].includes(error.status));

/** The run goes on whether or not a poll is answered, so one that is turned away is made again. */
async function patiently(read: () => Promise<RunView>): Promise<RunView> {
  for (const ms of BACK_OFFS_MS) {
    try {
      return await read();
    } catch (error) {
      if (!mayPass(error)) throw error;
      await sleep(ms);
    }
  }
  return read();
}

const resumesSoon = ({ resumesAt }: RunView): boolean =>
  resumesAt !== undefined && Date.parse(resumesAt) - Date.now() <= FOLLOWED_TIMER_MS;

/** Reads on from the last page that it has seen, so a poll costs the same however long the run has grown. */
async function watch(client: Client, started: RunView, progress: Progress): Promise<RunView> {
  let cursor: string | undefined;
  let announced = false;
  for (let page = started; ; ) {
    const sleeping = resumesSoon(page);
    const caughtUp = page.stepsCursor === null;
    if (caughtUp && page.status !== 'running' && !sleeping)
      return cursor ? patiently(() => readPage(client, started.id)) : page;
    note(...progress.linesFor(page.steps));
    if (sleeping && !announced) note(`… waiting until ${page.resumesAt}`);
    announced = sleeping;
    cursor = page.stepsCursor ?? cursor;
    if (caughtUp && sleeping) await sleep(LONG_RUN_POLL_SECONDS * 1000);
    const waitSeconds = cursor ? LONG_RUN_POLL_SECONDS : POLL_SECONDS;
    page = await patiently(() => readPage(client, started.id, cursor, caughtUp ? waitSeconds : undefined));
  }
}

/** Shows steps as they finish, until the run ends, or waits for a person or a distant time. */
export async function followRun(client: Client, started: RunView): Promise<RunView> {
  const progress = new Progress();
  let first = started;
  do first = await watch(client, first, progress);
  while (first.status === 'running');
  // Items end out of order, so some steps have landed on pages that were passed.
  const run = await patiently(() => wholeRun(client, first));
  const waiting = run.steps.filter(({ status }) => status === 'waiting').slice(0, SHOWN_WAITS);
  note(...progress.linesFor(run.steps), ...progress.closingLines(), ...waiting.flatMap(stepLines));
  return run;
}

function adviceFor({ embedded }: Client, { id, waits, resumesAt }: RunView, options: CommonOptions): string[] {
  if (resumesAt) return embedded ? ['`stepwell dev` must be running then, or it resumes when that next starts.'] : [];
  const lines = waits.slice(0, SHOWN_WAITS).flatMap((wait) => waitLines(wait, options));
  if (waits.length > SHOWN_WAITS) lines.push(`There are more: stepwell waits list --run ${id}`);
  if (!embedded) return lines;
  const served = embedded.serving ? '' : ', which works while `stepwell dev` runs';
  return [...lines, `Or open the link in the mail in ${embedded.mailFolder}${served}.`];
}

export async function reportRun(client: Client, run: RunView, options: CommonOptions): Promise<Result> {
  note(headline(run));
  const json = await runDocument(client, run, options);
  if (run.status === 'completed') return { json, lines: jsonLines(run.output) };
  if (run.status !== 'waiting') return { json, lines: [], exit: EXIT.failure };
  note(...adviceFor(client, run, options));
  return { json, lines: [], exit: EXIT.waiting };
}
