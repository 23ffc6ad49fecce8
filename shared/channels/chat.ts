import { replySource, vettersOf } from '../definition/check-chat.ts';
import type { ChatTrigger } from '../definition/triggers/chat.ts';
import type { Backend } from '../runs/backend.ts';
import { type Run, readRun, rootOf } from '../runs/run.ts';
import { inOrder, topSteps } from '../runs/step-list.ts';
import { isJsonObject, type JsonObject } from '../values/json.ts';
import { fieldsOf } from '../waits/answer.ts';
import type { Wait } from '../waits/wait.ts';
import { readBundle } from '../workspace/bundles.ts';
import { unpack } from '../workspace/packed.ts';
import { hintFor } from './answer-lines.ts';
import { type Channel, type Reply, reply } from './replies.ts';
import { append, type ChatAddress, type Thread, threadOf } from './threads.ts';

/** As a `Channel`, for a service that carries a thread's replies to the person. */
export type Messenger = (
  backend: Backend,
  run: Run,
  trigger: ChatTrigger,
  to: JsonObject,
  reply: Reply,
) => ReturnType<Channel['ready']>;

const MESSENGERS: Partial<Record<ChatAddress['via'], () => Promise<Messenger>>> = {
  telegram: async () => (await import('./telegram.ts')).telegram,
  whatsapp: async () => (await import('./whatsapp.ts')).whatsapp,
};

/** The run's own error is for its operators: it may hold anything. */
const APOLOGY = 'Sorry, I could not finish that.';

const addressOf = (run: Run): ChatAddress => run.replyTo?.address as ChatAddress;

/** A page reads the thread itself. */
export const chat: Channel = {
  dedupes: (run) => addressOf(run).via === 'web',
  async ready(backend, run, { id, text }) {
    const { via, to = {} } = addressOf(run);
    await append(backend, threadOf(run) as Thread, id, { from: 'agent', text, run: run.id });
    backend.drafts?.drop(run.id);
    const messenger = await MESSENGERS[via]?.();
    if (!messenger) return async () => 'sent';
    const { agent } = await readBundle(backend, run.organization, run.release);
    return messenger(backend, run, agent.trigger as ChatTrigger, to, { id, text });
  },
};

async function closingText(backend: Backend, run: Run): Promise<string | undefined> {
  if (run.status !== 'completed') return APOLOGY;
  const { agent } = await readBundle(backend, run.organization, run.release);
  const source = replySource(agent);
  const named = agent.trigger.type === 'chat' && agent.trigger.reply !== undefined;
  if (!source) return undefined;
  const steps = (await topSteps(backend, run)).sort((a, b) => a.epoch - b.epoch || inOrder(a, b));
  const replied = steps.some((step) => step.replied);
  if (replied && !named) return undefined;
  const vetters = vettersOf(agent, source);
  const verdict = steps.findLast(({ node }) => vetters.includes(node));
  if (verdict && verdict.exit !== 'approved' && verdict.exit !== 'passed') return replied ? undefined : APOLOGY;
  const entry = steps.find(({ node }) => node === source);
  const output = entry?.status === 'completed' ? await unpack(backend.blobs, entry.output) : undefined;
  if (!isJsonObject(output)) return undefined;
  // What a stopped agent last said may be half a thought.
  return output.agentOutcome === 'stopped' ? APOLOGY : String(output.replyText);
}

/** For a chat run that has ended. */
export async function sendClosingReply(backend: Backend, run: Run): Promise<void> {
  const text = await closingText(backend, run);
  if (text) await reply(backend, run, `closing ${run.epoch}`, text);
}

/** Puts a question to the person in the thread. A child run's goes to its first parent's. */
export async function askInThread(backend: Backend, run: Run, wait: Wait): Promise<void> {
  const fields = (await fieldsOf(backend, wait)) ?? [];
  const form =
    fields.length > 1 ? ['', 'Answer with a line for each:', ...fields.map((field) => `${hintFor(field)}: …`)] : [];
  const choices = fields.length === 1 && fields[0]?.options ? [fields[0].options.join(' / ')] : [];
  const text = [await unpack(backend.blobs, wait.description), ...choices, ...form].join('\n');
  await reply(backend, await readRun(backend, rootOf(run)), wait.id, text);
}
