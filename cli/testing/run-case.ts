import { dirname } from 'node:path';
import type { CaseEvent, Expectation, TestCase } from '../../shared/definition/test-case.ts';
import { messageOf, Refusal } from '../../shared/values/errors.ts';
import { CommandError } from '../errors.ts';
import { readPage } from '../read-run.ts';
import { type Bench, openBench, type Subject } from './bench.ts';
import type { Coverage } from './coverage.ts';
import { act } from './events.ts';
import { standing, unmet } from './expectations.ts';
import { shown } from './pattern.ts';
import { startAgent } from './start.ts';
import { settle } from './time.ts';

/** Gives what is wrong with how the event went, if anything. */
async function attempt({ refused }: CaseEvent, work: () => Promise<unknown>): Promise<string[]> {
  try {
    await work();
    return refused ? [`expected a refusal with ${shown(refused)}, and it was accepted`] : [];
  } catch (error) {
    if (!(error instanceof CommandError || error instanceof Refusal)) return [messageOf(error)];
    return refused && error.message.includes(refused) ? [] : [`refused: ${error.message}`];
  }
}

export async function play(
  bench: Bench,
  testCase: TestCase,
  { first }: Subject,
  path: string,
  coverage: Coverage,
): Promise<string[]> {
  const { events = [], expect = {} } = testCase;
  let runId = '';
  const check = (expected: Expectation): Promise<string[]> => bench.observe(() => unmet(bench, runId, expected));
  for (const [at, event] of [{ start: {} } as CaseEvent, ...events].entries()) {
    const faults = event.expect
      ? await check(event.expect)
      : await attempt(event, async () => {
          if (event.start) runId = await startAgent(bench, first, dirname(path), { ...testCase, ...event.start });
          else await act(bench, runId, event);
        });
    if (faults.length > 0) {
      const state = runId && !event.expect ? [`The run is ${standing(await readPage(bench.client, runId))}`] : [];
      return [at === 0 ? 'At the start:' : `At event ${at}:`, ...[...faults, ...state].map((line) => `  ${line}`)];
    }
    await settle(bench);
    await bench.observe(() => coverage.note(bench));
    // Whatever else differs follows from these.
    if (bench.problems.length > 0) return [...new Set(bench.problems)];
  }
  // A run that fails or is left waiting passes only where the case says so.
  const status = expect.error ? 'failed' : expect.waits?.length ? 'waiting' : 'completed';
  return [...(await check({ status, ...expect })), ...bench.replies.unused(), ...bench.stubs.unused()];
}

/** Runs a case on a host of its own, and gives the lines that say why it failed. `path` is that of its file. */
export async function runCase(
  testCase: TestCase,
  subject: Subject,
  path: string,
  coverage: Coverage,
): Promise<string[]> {
  const bench = await openBench(testCase, subject);
  return play(bench, testCase, subject, path, coverage).finally(bench.close);
}
