import type { Platform } from '../platform/ports.ts';
import { readHistory } from '../waits/history.ts';
import type { Wait } from '../waits/wait.ts';
import { unpack } from '../workspace/packed.ts';
import { isoTime, type WaitProgressView, type WaitView } from './views.ts';

const LISTED_DESCRIPTION_LENGTH = 2000;

const standingOf = (wait: Wait): Omit<WaitProgressView, 'history'> => ({
  status: wait.outcome ?? 'open',
  dataHash: wait.dataHash,
  approvers: wait.people.map(({ email }) => email),
  votes: wait.votes.map(({ by, decision, comment, at }) => ({ by, decision, comment, at: isoTime(at) })),
});

/** It holds none of the data, not even what an edit made of it, so reading it is not a view. */
export async function presentProgress(platform: Platform, wait: Wait): Promise<WaitProgressView> {
  const history = (await readHistory(platform, wait)).map((event) => {
    const at = isoTime(event.at);
    if (event.event !== 'edited') return { ...event, at };
    const { before: _before, after: _after, ...rest } = event;
    return { ...rest, at };
  });
  return { ...standingOf(wait), history };
}

/** In a list, large data and the history are left out. */
export async function presentWait(platform: Platform, wait: Wait, shown: 'listed' | 'whole'): Promise<WaitView> {
  const { blobs } = platform;
  const history = shown === 'whole' ? await readHistory(platform, wait) : undefined;
  const { id, kind, path, agent, editable, quorum } = wait;
  const description = await unpack(blobs, wait.description);
  const cut = shown === 'listed' && description.length > LISTED_DESCRIPTION_LENGTH;
  return {
    ...{ id, kind, path, runId: wait.run, rootRunId: wait.parents?.[0]?.run ?? wait.run, agent },
    ...standingOf(wait),
    description: cut ? `${description.slice(0, LISTED_DESCRIPTION_LENGTH)}…` : description,
    ...(shown === 'listed' && 'blob' in wait.data
      ? { data: null, dataBytes: wait.data.bytes }
      : { data: await unpack(blobs, wait.data) }),
    ...{ editable, quorum },
    fields: wait.fields && (await unpack(blobs, wait.fields)),
    answer: kind === 'question' ? wait.answer && (await unpack(blobs, wait.answer)) : undefined,
    requireSignIn: wait.requireSignIn ?? false,
    history: history?.map((event) => ({ ...event, at: isoTime(event.at) })),
    openedAt: isoTime(wait.openedAt),
    expiresAt: wait.expiresAt === undefined ? null : isoTime(wait.expiresAt),
  };
}
