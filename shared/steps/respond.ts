import { z } from 'zod';
import { filesIn } from '../values/file.ts';
import { isJsonObject, type Json } from '../values/json.ts';
import { asText } from '../values/template.ts';
import { modelChoice, modelFields, slug, templated } from './fields.ts';
import { allowedTools, gateFields, gateOf, listedTools, subagentsAmong } from './gate-fields.ts';
import type { Services } from './services.ts';
import { defineStep, type Named, onlyDone, type Step } from './step.ts';

const DECLINED = '[declined]';

const INSTRUCTIONS = `Write the reply that the person will read, and nothing else. If you cannot answer, begin with ${DECLINED} and say so politely.`;

const settings = z.strictObject({
  text: templated(z.string().min(1).optional(), 'A fixed reply. No model is called.'),
  prompt: templated(z.string().min(1).optional(), 'What the model answers; the previous output if left out.'),
  knowledge: z
    .union([slug, z.array(slug).min(1)])
    .optional()
    .describe('Knowledge bases to answer from, with citations.'),
  allowedTools,
  maxSteps: z.int().min(1).max(50).default(8).describe('How many turns the model may take.'),
  ...gateFields,
  ...modelFields,
});

type Settings = z.output<typeof settings>;

const basesOf = ({ knowledge = [] }: Settings): string[] => [knowledge].flat();

/** After a chat trigger, what there is to answer is the message alone. */
const messageIn = (previous: Json): string =>
  isJsonObject(previous) && Object.keys(previous).join() === 'message,files,thread' && previous.message
    ? asText(previous.message)
    : asText(previous);

/** A model's reply, without the marker by which it declines. */
export function readReply(text: string): { replyText: string; declined: boolean } {
  const declined = text.trimStart().toLowerCase().startsWith(DECLINED);
  return { replyText: declined ? text.trimStart().slice(DECLINED.length).trim() : text, declined };
}

async function compose(given: Settings, step: Step & Services, prompt: string) {
  const { replyText: written, citations } = await step.converse({
    ...modelChoice(given, step),
    documents: given.prompt === undefined ? filesIn(step.previous) : [],
    ...{ instructions: INSTRUCTIONS, prompt, history: true, maxSteps: given.maxSteps, knowledge: basesOf(given) },
    tools: { names: given.allowedTools, workspace: false, gate: gateOf('policy', given, step) },
  });
  const { replyText, declined } = readReply(written);
  return { replyText, citations, declined };
}

export const respond = defineStep({
  type: 'respond',
  summary: 'Replies to the user, with fixed text or through a model.',
  settings,
  exits: onlyDone,
  needs: ({ text }) => (text === undefined ? ['model', 'reply'] : ['reply']),
  uses(given) {
    const named = listedTools(given.allowedTools);
    const knowledge = basesOf(given).map((base): Named => [['knowledge'], base]);
    return { tools: { named, caller: 'policy' }, agents: subagentsAmong(named), knowledge };
  },
  readsPrevious: ({ text, prompt }) => text === undefined && prompt === undefined,
  check({ text, prompt, knowledge, allowedTools: tools }) {
    const key = prompt ? 'prompt' : knowledge ? 'knowledge' : tools.length > 0 ? 'allowedTools' : undefined;
    if (text === undefined || !key) return [];
    return [
      { path: [key], message: `A respond step takes \`text\` or \`${key}\`, not both`, fix: 'Remove one of them.' },
    ];
  },
  async run(given, step) {
    const template = given.text ?? given.prompt;
    const input = template === undefined ? messageIn(step.previous) : step.renderText(template);
    const output =
      given.text === undefined
        ? await compose(given, step, input)
        : { replyText: input, citations: [], declined: false };
    await step.reply(output.replyText);
    return { input, output };
  },
});
