import { z } from 'zod';
import { anyObject, anyValue, exactlyOne, modelChoice, modelFields, templated } from './fields.ts';
import { runScript } from './script.ts';
import { defineStep, inputOf, onlyDone } from './step.ts';
import { writeAndRun } from './write-and-run.ts';

export const code = defineStep({
  type: 'code',
  summary: 'Runs a script in a sandbox with no network, credentials or memory between runs.',
  settings: z.strictObject({
    language: z.enum(['javascript', 'python']).default('javascript').describe("The script's language."),
    mode: z.enum(['run', 'write']).default('run').describe('With `write`, a model writes the script for each run.'),
    instructions: templated(z.string().min(1).optional(), 'With `mode: write`: what the script should do.'),
    script: z.string().min(1).optional().describe('Source that defines `main(inputs, ctx)`. It is not a template.'),
    file: z.string().min(1).optional().describe("A script file, relative to the agent's file or the project."),
    inputs: templated(anyValue.optional(), 'What `main` receives; the previous output if left out.'),
    outputSchema: anyObject.optional().describe('A JSON Schema that the result must meet.'),
    ...modelFields,
  }),
  exits: onlyDone,
  needs: ({ mode }) => (mode === 'write' ? ['sandbox', 'model'] : ['sandbox']),
  readsPrevious: ({ inputs }) => inputs === undefined,
  check(settings) {
    const { mode, instructions, script, file } = settings;
    const faults = mode === 'run' || (script && file) ? exactlyOne(settings, 'script', 'file') : [];
    if ((mode === 'write') === (instructions !== undefined)) return faults;
    const message = '`mode: write` and `instructions` go together';
    return [...faults, { path: ['instructions'], message, fix: 'Give both, or neither.' }];
  },
  // A release holds the text of `file` as `script`.
  async run(settings, step) {
    const { language, script = '', outputSchema, instructions } = settings;
    const input = inputOf(settings.inputs, step);
    const job = { language, script, inputs: input, outputSchema };
    if (instructions === undefined) return { input, ...(await runScript(step, job)) };
    return { input, ...(await writeAndRun(step, job, step.renderText(instructions), modelChoice(settings, step))) };
  },
});
