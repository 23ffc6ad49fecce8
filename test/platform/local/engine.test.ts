import fc from 'fast-check';
import { expect, it, vi } from 'vitest';
import { compileJsonata } from '../../../shared/platform/local/engine/jsonata.ts';
import { NOT_PLAIN, plainReader } from '../../../shared/platform/local/engine/plain-path.ts';
import { callbackMachine } from '../../contract/engine.ts';
import { hosted } from './support.ts';

const DAY = 86_400_000;
const machine = (States: object) => ({ QueryLanguage: 'JSONata', StartAt: 'A', States });
const task = (more = {}) => ({
  Type: 'Task',
  Resource: 'arn:aws:states:::lambda:invoke',
  Arguments: { FunctionName: 'f', Payload: '{% $states.input %}' },
  Output: '{% $states.result.Payload %}',
  End: true,
  ...more,
});
const echo = async (_: string, payload: unknown) => payload;
const never = () => new Promise(() => {});

it('retries with backoff across a restart, then catches', async () => {
  const Output = '{% $parse($parse($states.errorOutput.Cause).errorMessage) %}';
  const Retry = [{ ErrorEquals: ['States.ALL'], MaxAttempts: 2, BackoffRate: 10, MaxDelaySeconds: 5 }];
  const states = {
    A: task({ Retry, Catch: [{ ErrorEquals: ['RangeError'], Output, Next: 'B' }] }),
    B: { Type: 'Succeed' },
  };
  const onEnded = vi.fn();
  const host = await hosted(machine(states), () => Promise.reject(new RangeError('{"n":1}')), { onEnded });
  await host.start({ id: 7 });
  expect((await host.after(1000)).invocations).toBe(2);
  await host.restart();
  expect((await host.after(4999)).invocations).toBe(2);
  expect(await host.after(1)).toEqual({
    status: 'succeeded',
    output: { n: 1 },
    events: 15,
    transitions: 6,
    invocations: 3,
  });
  expect(onEnded.mock.calls).toEqual([[{ machine: 'm', name: 'run' }, { id: 7 }, 'succeeded']]);
  host.table.dropExpired(host.clock.now() + 91 * DAY);
  expect((await host.after()).status).toBe('missing');
});

it('hands the same token out again after a crash', async () => {
  const invoke = vi.fn().mockImplementationOnce(never);
  const host = await hosted(callbackMachine('f'), invoke);
  await host.start({ seconds: 60 });
  await vi.waitFor(() => expect(invoke).toHaveBeenCalled());
  await host.restart();
  await host.after();
  expect(invoke.mock.calls[1]).toEqual(invoke.mock.calls[0]);
  await host.engine.resume(invoke.mock.calls[0][1].token);
  await host.restart();
  expect(await host.after()).toMatchObject({ status: 'succeeded', output: {}, events: 8 });
});

it('takes an answer before its Lambda returns', async () => {
  const host = await hosted(callbackMachine('f'), (_, call) => host.engine.resume((call as { token: string }).token));
  await host.start({ seconds: 60 });
  expect(await host.after()).toMatchObject({ status: 'succeeded', events: 8, invocations: 1 });
  expect(host.clock.nextTimer()).toBeUndefined();
});

it('recovers parked executions without reading each, and times each out when due', async () => {
  const host = await hosted(callbackMachine('f'), echo);
  await Promise.all(Array.from({ length: 300 }, (_, n) => host.start({ seconds: n + 1 }, `r${n + 1}`)));
  await host.engine.idle();
  const reads = ['get', 'getMany', 'query'].map((method) => vi.spyOn(host.table, method));
  await host.restart();
  expect(reads.flatMap((spy) => spy.mock.calls).length).toBeLessThanOrEqual(2);
  expect(await host.after(200_000, 'r200')).toMatchObject({ status: 'failed', error: 'States.Timeout', events: 7 });
  expect((await host.after(0, 'r201')).status).toBe('running');
  expect((await host.after(1000, 'r201')).status).toBe('failed');
});

it('queues a burst, and times out a Task that hangs', async () => {
  const invoke = vi.fn(echo).mockImplementationOnce(never);
  const host = await hosted(machine({ A: task({ TimeoutSeconds: 5 }) }), invoke, { maxInvocations: 1 });
  await host.start();
  await host.start({}, 'queued');
  await vi.waitFor(() => expect(invoke).toHaveBeenCalledOnce());
  host.clock.advance(5000);
  expect((await host.after()).error).toBe('States.Timeout');
  expect((await host.after(0, 'queued')).status).toBe('succeeded');
});

it('carries on after the table fails', async () => {
  const invoke = vi.fn(echo);
  const host = await hosted(machine({ A: task() }), invoke);
  invoke.mockImplementationOnce(
    async () => void vi.spyOn(host.table, 'write').mockRejectedValueOnce(new Error('full')),
  );
  await host.start();
  expect((await host.after()).status).toBe('running');
  expect(host.log.error).toHaveBeenCalledOnce();
  expect((await host.after(5000)).status).toBe('succeeded');
});

it('keeps a state larger than an item, and its own definition, over a restart', async () => {
  const A = { Type: 'Pass', Assign: { kept: '{% $states.input.text %}' }, Next: 'B' };
  const host = await hosted(machine({ A, B: { Type: 'Wait', Seconds: 9, Output: '{% $kept %}', End: true } }), echo);
  const text = '😀'.repeat(60_000);
  await host.start({ text });
  await host.engine.define('m', machine({ A: { Type: 'Fail' } }));
  await host.restart();
  expect((await host.after(9000)).output).toBe(text);
});

it.each([
  ['States.DataLimitExceeded', { A: task({ Catch: [{ ErrorEquals: ['States.ALL'], Next: 'A' }] }) }, {}],
  ['States.Runtime', { A: { Type: 'Pass', Next: 'A' } }, { events: 25_000 }],
  ['States.Timeout', { A: { Type: 'Wait', Seconds: 99_999_999, End: true } }, {}],
  ['States.QueryEvaluationError', { A: { Type: 'Succeed', Output: '{% $states.input.none %}' } }, { events: 4 }],
  ['States.QueryEvaluationError', { A: { Type: 'Succeed', Output: '{% ($f := function(){$f()}; $f()) %}' } }, {}],
  ['States.NoChoiceMatched', { A: { Type: 'Choice', Choices: [{ Condition: false, Next: 'A' }] } }, {}],
])('fails with %s (%#)', async (error, states, more) => {
  const host = await hosted(machine(states), async () => 'x'.repeat(256 * 1024));
  await host.start();
  expect(await host.after(365 * DAY)).toMatchObject({ status: 'failed', error, ...more });
});

it.each([
  ['Map', { Type: 'Map' }],
  ['JSONPath', task({ QueryLanguage: 'JSONPath' })],
  ['sqs:sendMessage', task({ Resource: 'arn:aws:states:::sqs:sendMessage' })],
  ['HeartbeatSeconds', task({ HeartbeatSeconds: 1 })],
  ['$eval', task({ Output: '{% $eval("1") %}' })],
  ['not JSONata', task({ Output: '{% 1 + %}' })],
  ['Nowhere', { Type: 'Pass', Next: 'Nowhere' }],
  ['1 MB', task({ Comment: 'x'.repeat(2 ** 20) })],
])('refuses a definition, naming %s', async (cause, A) => {
  await expect(hosted(machine({ A }), echo)).rejects.toThrow(cause);
});

it('reads plain paths as JSONata does', async () => {
  const name = fc.constantFrom('a', 'a', 'a', 'b', 'length', 'constructor', 'null', 'sequence', '_jsonata_lambda');
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom('x', '', 0, true, null, '{"a":"x"}', '[1]'),
      fc.dictionary(name, tie('value'), { maxKeys: 3, noNullPrototype: true }),
      fc.array(tie('value'), { maxLength: 2 }),
    ),
  }));
  const steps = fc.array(name, { maxLength: 2 }).map((names) => names.map((step) => `.${step}`).join(''));
  const source = fc
    .tuple(steps, fc.option(steps, { freq: 2 }), fc.constantFrom('', ' = "x"', '=""'))
    .map(
      ([inner, outer, test]) =>
        (outer === null ? `$states.input${inner}` : `$parse($states.input${inner})${outer}`) + test,
    );
  let compared = 0;
  const agrees = fc.asyncProperty(source, value, async (text, input) => {
    const bindings = { variables: {}, states: { input } };
    const read = plainReader(text);
    const quick = read ? read(bindings) : NOT_PLAIN;
    if (quick === NOT_PLAIN) return;
    compared += 1;
    expect(quick).toEqual(await compileJsonata(text)(bindings));
  });
  await fc.assert(agrees, { seed: 1, numRuns: 5000 });
  expect(compared).toBeGreaterThan(1000);
});
