import { presentWait } from '../../shared/api/present-wait.ts';
import type { RunView, StepView } from '../../shared/api/views.ts';
import type { Expectation } from '../../shared/definition/test-case.ts';
import type { Json, JsonObject } from '../../shared/values/json.ts';
import { readWait } from '../../shared/waits/wait.ts';
import { readPage, runDocument, wholeRun } from '../read-run.ts';
import type { Bench } from './bench.ts';
import { namedWaits } from './events.ts';
import { differences, matches, shown } from './pattern.ts';
import { describeCall, fits, type SeenCall } from './stubs.ts';
import { allRuns } from './time.ts';

type Writes = NonNullable<Expectation['writes']>;

export const exitOf = ({ path, exit }: Pick<StepView, 'path' | 'exit'>): string => `${path}:${exit ?? 'error'}`;

/** Steps inside containers count only if the case lists any. */
function ofPath(expected: string[], { steps }: RunView): string[] {
  const inside = expected.some((step) => step.includes('.'));
  const taken = steps.filter(({ status, path }) => status !== 'waiting' && (inside || !path.includes('.')));
  const at = (expected.length > taken.length ? expected : taken).findIndex((_, index) => {
    const step = taken[index];
    return !step || (expected[index] !== step.path && expected[index] !== exitOf(step));
  });
  if (at === -1) return [];
  const around = (all: string[]): string => (at > 3 ? '… ' : '') + all.slice(Math.max(at - 3, 0), at + 5).join(' → ');
  return [`path: parts at step ${at + 1}`, `  expected ${around(expected)}`, `  got      ${around(taken.map(exitOf))}`];
}

function ofWrite(expected: Writes[number] | undefined, sent: SeenCall | undefined, at: string): string[] {
  if (!sent) return [`${at}: expected ${shown(expected)}, and it was not sent`];
  if (!expected) return [`${at}: not expected, and sent: ${describeCall(sent)}`];
  const { args, ...place } = expected;
  if (!fits(place, sent)) return [`${at}: expected ${shown(place)}, got ${describeCall(sent)}`];
  return args === undefined ? [] : differences(args, sent.args, `${at} (${sent.names[0]}) args`);
}

/** Gives each expected write a sent one of its own. A loose pattern gives way to an exact one that needs its match. */
function pairUp(expected: Writes, sent: SeenCall[]): Map<SeenCall, number> {
  const owners = new Map<SeenCall, number>();
  const place = (index: number, tried: Set<SeenCall>): boolean => {
    const fitting = sent.filter((call) => fits(expected[index] ?? {}, call));
    const moves = (call: SeenCall): boolean => !tried.has(call) && place(owners.get(call) ?? 0, tried.add(call));
    const found = fitting.find((call) => !owners.has(call)) ?? fitting.find(moves);
    if (found) owners.set(found, index);
    return found !== undefined;
  };
  for (const index of expected.keys()) place(index, new Set());
  return owners;
}

/** The sent writes, each at the index of the expected one that it fits or comes nearest to. */
function inExpectedOrder(expected: Writes, sent: SeenCall[]): (SeenCall | undefined)[] {
  const owners = pairUp(expected, sent);
  const paired = new Map([...owners].map(([call, index]) => [index, call]));
  const rest = sent.filter((call) => !owners.has(call));
  const ordered = expected.map(({ tool, node }, index) => {
    const near = paired.has(index) ? -1 : rest.findIndex((call) => fits({ tool, node }, call));
    return near === -1 ? paired.get(index) : rest.splice(near, 1)[0];
  });
  return [...ordered, ...rest];
}

function ofWrites(expected: Writes, order: Expectation['writeOrder'], writes: SeenCall[]): string[] {
  const sent = order === 'any' ? inExpectedOrder(expected, writes) : writes;
  const length = Math.max(expected.length, sent.length);
  return Array.from({ length }, (_, index) => ofWrite(expected[index], sent[index], `writes[${index}]`)).flat();
}

async function ofWaits(expected: (string | JsonObject)[], bench: Bench): Promise<string[]> {
  const patterns = expected.map((wait) => (typeof wait === 'string' ? { node: wait } : wait));
  const open = (await namedWaits(bench)).map(async ({ id, names }, index) => {
    // Through the API, the look would be recorded as a view.
    const { value: wait } = await readWait(bench.host.backend, bench.config.organization, id);
    const { kind, approvers, description, data } = await presentWait(bench.host.backend, wait, 'whole');
    const node = names.find((name) => name === patterns[index]?.node) ?? names[0];
    return { node, kind, approvers, description, data } as Json;
  });
  return differences(patterns, await Promise.all(open), 'waits');
}

function ofPrompts(expected: NonNullable<Expectation['prompts']>, { replies }: Bench): string[] {
  return Object.entries(expected).flatMap(([step, parts]) => {
    const prompts = replies.prompts.filter(({ names }) => names.includes(step));
    const missing = [parts].flat().filter((part) => !prompts.some(({ text }) => text.includes(part)));
    return missing.map(
      (part) =>
        `prompts.${step}: its model was ${prompts.length > 0 ? 'not shown' : 'never asked, so not shown'} ${shown(part)}`,
    );
  });
}

function ofMail(expected: JsonObject[], { mail }: Bench): string[] {
  const sent = mail.map(({ to, subject }) => ({ to, subject }));
  const missing = expected.filter((pattern) => !mail.some((one) => matches(pattern, one)));
  return missing.map((pattern) => `mail: none matches ${shown(pattern)}. Sent: ${shown(sent)}`);
}

export function standing({ status, error, waits }: RunView): string {
  if (error) return `${status} at ${error.node} (${error.code}): ${error.message}`;
  return waits.length > 0 ? `${status} at ${waits.map(({ path, kind }) => `${path} (${kind})`).join(', ')}` : status;
}

/** A line for each way in which the run, and the world around it, differ from what is expected. */
export async function unmet(bench: Bench, runId: string, expected: Expectation): Promise<string[]> {
  const { client, stubs } = bench;
  const { status, output, error, path, outputs, waits, writes, writeOrder, prompts = {}, mail = [], runs } = expected;
  const run = await runDocument(client, await wholeRun(client, await readPage(client, runId)), { json: !!outputs });
  const started = runs && (await allRuns(bench)).filter(({ parents }) => !parents?.length).length;
  const byPath = Object.fromEntries(run.steps.map((step) => [step.path, step.output]));
  return [
    status && status !== run.status ? [`status: expected ${status}, got ${standing(run)}`] : [],
    error ? differences(typeof error === 'string' ? { code: error } : error, run.error, 'error') : [],
    output === undefined ? [] : differences(output, run.output, 'output'),
    path ? ofPath(path, run) : [],
    outputs ? differences(outputs, byPath, 'outputs') : [],
    waits ? await ofWaits(waits, bench) : [],
    writes ? ofWrites(writes, writeOrder, stubs.writes) : [],
    ofPrompts(prompts, bench),
    ofMail(mail, bench),
    differences(runs, started, 'runs'),
  ].flat();
}
