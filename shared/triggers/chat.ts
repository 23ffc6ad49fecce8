import { answerIn } from '../channels/answer-lines.ts';
import { reply } from '../channels/replies.ts';
import {
  append,
  appending,
  type ChatAddress,
  findMessage,
  MAX_MESSAGE_LENGTH,
  type Thread,
} from '../channels/threads.ts';
import type { Backend } from '../runs/backend.ts';
import { openInLane } from '../runs/lanes.ts';
import type { Actor, Run } from '../runs/run.ts';
import { Refusal } from '../values/errors.ts';
import type { FileReference } from '../values/file.ts';
import { fieldsOf } from '../waits/answer.ts';
import { castVote } from '../waits/vote.ts';
import { openWaitsOf, readWait, type Wait } from '../waits/wait.ts';
import { type OpenTrigger, startDelivery } from './open.ts';
import { admitAnswer, admitPublic } from './public-limits.ts';

const MAX_QUEUED = 20;

const ANSWER_FIRST = 'I will come to your file next. First, please answer my question in a message with no file.';

export interface IncomingMessage extends ChatAddress {
  /** The same for a redelivery. */
  id: string;
  text: string;
  /** Uploads. */
  files?: FileReference[];
  actor: Actor | null;
  /** Set for a member who has signed in. */
  member?: string | undefined;
  publicDay?: string | undefined;
}

export interface Received {
  runId: string;
  /** It answered that run's question, and started no run. */
  answered: boolean;
}

/** False if the question has closed without it. */
async function answer(
  backend: Backend,
  wait: Wait,
  { id, text, actor }: IncomingMessage,
  tell: (fault: string) => Promise<void>,
): Promise<boolean> {
  const result = answerIn(text, await fieldsOf(backend, wait));
  const ballot = {
    by: actor?.email ?? actor?.id ?? 'chat',
    decision: 'answer',
    via: 'host',
    comment: `Message ${id}`,
    result,
  } as const;
  try {
    await castVote(backend, wait.organization, wait.id, ballot);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (error.kind === 'invalid') await tell(error.message);
    else
      return (await readWait(backend, wait.organization, wait.id)).value.votes.some(
        ({ comment }) => comment === ballot.comment,
      );
  }
  return true;
}

async function questionIn(
  backend: Backend,
  thread: Thread,
): Promise<{ run?: Run | undefined; open?: Wait | undefined }> {
  const [run] = await openInLane(backend, thread, thread.thread);
  return { run, open: run && (await openWaitsOf(backend, run)).find(({ inThread }) => inThread) };
}

/** Counts a message against the limits of a public chat. Call it before storing its files. */
export async function admitMessage(
  backend: Backend,
  opened: OpenTrigger<'chat'>,
  thread: Thread,
  { address, hasFiles }: { address: string; hasFiles: boolean },
): Promise<{ publicDay?: string }> {
  const answers = !hasFiles && (await questionIn(backend, thread)).open !== undefined;
  return (answers ? admitAnswer : admitPublic)(backend, opened, address);
}

/** Only a question is ever answered from a thread. An approval is for its named people. */
async function tryAsAnswer(backend: Backend, thread: Thread, message: IncomingMessage): Promise<Received | undefined> {
  const { id, text } = message;
  const stored = await findMessage(backend, thread, id);
  if (stored && !stored.answers) return undefined;
  const { run, open: asked } = await questionIn(backend, thread);
  const open = stored ? undefined : asked;
  if (run && open) await append(backend, thread, id, { from: 'user', text, run: run.id, answers: open.id });
  // A copy of this delivery may have stored it first.
  const kept = stored ?? (open && (await findMessage(backend, thread, id)));
  if (!kept?.answers) return undefined;
  const wait = (await readWait(backend, thread.organization, kept.answers)).value;
  const tell = async (fault: string): Promise<void> => run && reply(backend, run, `fault ${id}`, fault);
  return (await answer(backend, wait, message, tell)) ? { runId: kept.run, answered: true } : undefined;
}

/** A message answers the thread's open question, or else gets a run, which waits for the thread's earlier ones. */
export async function receiveMessage(
  backend: Backend,
  opened: OpenTrigger<'chat'>,
  message: IncomingMessage,
): Promise<Received> {
  const { id, text, files = [], actor, member, publicDay, via, to } = message;
  if (text.length > MAX_MESSAGE_LENGTH)
    throw new Refusal('too_large', `A message may have ${MAX_MESSAGE_LENGTH} characters. Send it in parts.`);
  if (text.trim() === '' && files.length === 0)
    throw new Refusal('invalid', 'The message is empty. Write something, or attach a file.');
  const thread: Thread = { organization: opened.organization, agent: opened.agent.name, thread: message.thread };
  const answered = files.length === 0 ? await tryAsAnswer(backend, thread, message) : undefined;
  if (answered) return answered;
  const { runId } = await startDelivery(backend, opened, {
    ...{
      input: { message: text, files, thread: thread.thread },
      actor,
      member,
      publicDay,
      attended: member !== undefined,
    },
    dedupe: [{ key: `message:${JSON.stringify([thread.thread, id])}` }],
    lane: { name: thread.thread, limit: MAX_QUEUED },
    replyTo: { channel: 'chat', address: { thread: thread.thread, via, ...(to && { to }) } },
    alongside: (run) => appending(backend, thread, id, { from: 'user', text, files, run }),
  });
  const { run, open } = files.length > 0 ? await questionIn(backend, thread) : {};
  if (run && open && run.id !== runId) await reply(backend, run, `file ${id}`, ANSWER_FIRST);
  return { runId, answered: false };
}
