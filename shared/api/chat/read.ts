import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { readThread, type Thread, type ThreadMessage } from '../../channels/threads.ts';
import type { Backend } from '../../runs/backend.ts';
import { openInLane } from '../../runs/lanes.ts';
import { type Run, runKey } from '../../runs/run.ts';
import { derivedId } from '../../workspace/ids.ts';
import { read } from '../../workspace/records.ts';
import { checked } from '../checked.ts';
import type { MessageView, ThreadView } from './wire.ts';

/** So many of the longest replies fit in a Lambda's answer. */
const PAGE_SIZE = 25;
/** API Gateway waits for 30. */
const MAX_WAIT_SECONDS = 20;
const POLL_MS = { streaming: 60, stored: 500 };
/** An answer is stored just before its run wakes, and a closing reply just after its run ends. */
const SETTLING_MS = 3000;

const query = z.object({
  after: z.coerce.number().int().min(0).max(999_999_999).default(0),
  wait: z.coerce.number().min(0).max(MAX_WAIT_SECONDS).default(0),
  seen: z.string().optional(),
});

const present = ({ number, from, text, files = [], at }: ThreadMessage): MessageView => ({
  ...{ number, from, text, at: new Date(at).toISOString() },
  files: files.map(({ name, size }) => ({ name, size })),
});

async function activityOf(backend: Backend, thread: Thread): Promise<Pick<ThreadView, 'status' | 'draft'>> {
  const working = (run: string) => ({ status: 'working', draft: backend.drafts?.read(run) ?? '' }) as const;
  const [open] = await openInLane(backend, thread, thread.thread);
  if (open?.status === 'running') return working(open.id);
  const [last] = await readThread(backend, thread, 1);
  if (last?.from === 'user') {
    const run = open ?? (await read<Run>(backend.table, runKey({ ...thread, id: last.run })))?.value;
    if (backend.clock.now() - (run?.endedAt ?? last.at) < SETTLING_MS) return working(last.run);
  }
  return { status: open ? 'waiting' : 'idle', draft: '' };
}

/** The messages are read last, so that a reply is never missing both as a draft and as a message. */
async function look(backend: Backend, thread: Thread, after: number): Promise<ThreadView> {
  const activity = await activityOf(backend, thread);
  const messages = (await readThread(backend, thread, PAGE_SIZE, after)).map(present);
  const draft = messages.some(({ from }) => from === 'agent') ? '' : activity.draft;
  return { messages, status: activity.status, draft, state: derivedId(activity.status, draft) };
}

/** It waits only while a run is at work, so that an idle page holds no function. */
export async function watchThread(backend: Backend, thread: Thread, request: Request): Promise<ThreadView> {
  const data = checked(query, Object.fromEntries(new URL(request.url).searchParams));
  const until = performance.now() + data.wait * 1000;
  for (;;) {
    const view = await look(backend, thread, data.after);
    const isNews = view.messages.length > 0 || view.state !== (data.seen ?? view.state);
    if (isNews || view.status !== 'working' || performance.now() >= until) return view;
    await sleep(backend.drafts ? POLL_MS.streaming : POLL_MS.stored);
    if (request.signal.aborted || backend.stopping?.aborted) return view;
  }
}
