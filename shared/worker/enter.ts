import { isPure, nodeOf, planOf } from '../compiler/plan.ts';
import { readsOf } from '../definition/reads.ts';
import { type StepEntry, type StepResult, stepKey } from '../runs/entries.ts';
import { stepType } from '../steps/index.ts';
import { DONE, ERROR, type Step } from '../steps/step.ts';
import type { ToolPlace } from '../tools/tool.ts';
import { StepError } from '../values/errors.ts';
import { checkValue, type JsonObject } from '../values/json.ts';
import { render, renderIfPresent, renderText, renderUrl } from '../values/template.ts';
import type { Container } from './containers/body.ts';
import { contextFor, type Frame, skillsOf } from './frame.ts';
import { servicesFor } from './services.ts';

/** Room for a loop over items of ordinary size, within what a worker can hold several times over. */
const MAX_OUTPUT_BYTES = 32 * 1024 * 1024;

function stepIn(context: JsonObject, path: string): Step {
  return {
    path,
    previous: context.previous ?? null,
    render: (setting) => render(setting, context),
    renderIfPresent: (setting) => renderIfPresent(setting, context),
    renderText: (setting) => renderText(setting, context),
    renderUrl: (setting) => renderUrl(setting, context),
    with: (bindings) => stepIn({ ...context, ...bindings }, path),
  };
}

/** Only a step's own failure is an outcome. Any other throw leaves no trace, and the step is entered again. */
async function attempt(container: Container, context: JsonObject): Promise<StepResult> {
  const { place, node } = container;
  const { journal } = place;
  try {
    const step = Object.assign(stepIn(context, place.path), servicesFor(container));
    const { exit = DONE, output, input, files, script, flag } = await stepType(node.type).run(node.settings, step);
    checkValue(output);
    const packed = await journal.pack(output);
    if ('bytes' in packed && packed.bytes > MAX_OUTPUT_BYTES) {
      throw new StepError(
        'too_large',
        `The output has ${packed.bytes} bytes, and the limit is 32 MB. Keep less of it.`,
      );
    }
    return {
      status: 'completed',
      exit,
      output: packed,
      flag: flag?.slice(0, 2000),
      input: input === undefined ? undefined : await journal.pack(input),
      script: script === undefined ? undefined : await journal.pack(script),
      files: files?.length ? files : undefined,
    };
  } catch (error) {
    if (!(error instanceof StepError)) throw error;
    const exit = Object.hasOwn(node.next, ERROR) ? ERROR : undefined;
    return { status: 'failed', exit, error: await journal.packFailure(error) };
  }
}

/** Runs one step, and stages its outcome in the journal. */
export async function enter(frame: Frame, id: string, from: string): Promise<StepEntry> {
  const { invocation, scope, journal } = frame;
  const { backend, sandbox, run, bundle, deadline, pulse, slots } = invocation;
  const node = nodeOf(scope, id);
  const path = frame.prefix + id;
  const order = [...frame.order, planOf(scope).ranks.get(id) ?? 0];
  const place: ToolPlace = {
    backend,
    sandbox,
    run,
    bundle,
    deadline,
    pulse,
    node: id,
    path,
    journal,
    trace: {},
    work: { ms: 0 },
    halted: frame.halted,
    skills: () => skillsOf(frame),
  };
  const enteredAt = backend.clock.now();
  const context = await contextFor(frame, readsOf(node), from);
  const work = (): Promise<StepResult> =>
    attempt({ frame, place, node, order, previous: context.previous ?? null }, context);
  // A container that held a slot would starve what is inside it.
  const result = await (slots && !node.scopes && !isPure(node) ? slots(work) : work());
  const begun = { node: id, type: node.type, path, epoch: run.epoch, order, startedAt: enteredAt };
  const entry: StepEntry = Object.assign(begun, place.trace, { endedAt: backend.clock.now() }, result);
  if (!frame.outer)
    backend.log.info('A step ended', { run: run.id, path, status: entry.status, ms: entry.endedAt - enteredAt });
  journal.stage(stepKey(run, path), entry);
  return entry;
}
