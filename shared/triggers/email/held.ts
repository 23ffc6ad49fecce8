import pLimit from 'p-limit';
import type { Backend } from '../../runs/backend.ts';
import { due, owe } from '../../runs/due.ts';
import { durationMs } from '../../values/duration.ts';
import { Refusal } from '../../values/errors.ts';
import { readAgent, takesRuns } from '../../workspace/agents.ts';
import { noteDelivery } from '../../workspace/deliveries.ts';
import { timedId } from '../../workspace/ids.ts';
import { create, type Stored, scan } from '../../workspace/records.ts';
import { readConfig, retentionOf } from '../../workspace/settings.ts';
import { openTrigger } from '../open.ts';
import type { Mailbox } from './addresses.ts';
import type { Message, Part } from './message.ts';
import { type Dmarc, type Objection, senderObjection } from './screen.ts';
import { messageDedupe, startMail } from './start.ts';

// Mail that came for a paused agent, from a sender who could not be told to try again.

interface Owner {
  organization: string;
  agent: string;
}

interface Held {
  /** The receiving server's. */
  deliveryId: string;
  address: string;
  dmarc: Dmarc;
  until: number;
}

/** It is kept as it was read, so that the sweep needs neither the parser nor its memory. */
type Outline = Omit<Message, 'parts'> & { parts: Omit<Part, 'bytes'>[] };

/** The sweep has other work to do. */
const TURN_MS = 20_000;
const oneAtATime = pLimit(1);

const partitionOf = ({ organization, agent }: Owner): string => `${organization}#held-mail#${agent}`;
const folderOf = ({ organization }: Owner, id: string): string => `${organization}/held-mail/${id}`;

export async function holdMail(
  backend: Backend,
  { address, opened }: Mailbox,
  message: Message,
  about: Pick<Held, 'deliveryId' | 'dmarc'>,
): Promise<void> {
  const { blobs, table, clock } = backend;
  const owner = { organization: opened.organization, agent: opened.agent.name };
  const now = clock.now();
  const id = timedId(now);
  const outline: Outline = { ...message, parts: message.parts.map(({ bytes: _bytes, ...part }) => part) };
  await blobs.put(`${folderOf(owner, id)}/outline`, Buffer.from(JSON.stringify(outline)));
  for (const [index, { bytes }] of message.parts.entries()) await blobs.put(`${folderOf(owner, id)}/${index}`, bytes);
  const until = now + durationMs(retentionOf(await readConfig(backend, owner.organization)));
  // The first look is for an agent that was resumed just now.
  const looks = [now, until].map((at) => owe(due({ kind: 'heldMail', ...owner }, at)));
  await table.write([create<Held>({ pk: partitionOf(owner), sk: id }, { ...about, address, until }), ...looks]);
}

/** Undefined if another sweep has dealt with it. */
async function readHeld({ blobs }: Backend, folder: string): Promise<Message | undefined> {
  const stored = await blobs.get(`${folder}/outline`);
  if (!stored) return undefined;
  const outline: Outline = JSON.parse(new TextDecoder().decode(stored));
  const parts: Part[] = [];
  for (const [index, part] of outline.parts.entries()) {
    const bytes = await blobs.get(`${folder}/${index}`);
    if (!bytes) return undefined;
    parts.push({ ...part, bytes });
  }
  return { ...outline, parts };
}

/** The release that is live now decides. */
async function offer(backend: Backend, owner: Owner, held: Held, message: Message): Promise<Objection | undefined> {
  const { address, dmarc, deliveryId } = held;
  try {
    const opened = await openTrigger(backend, owner, 'email');
    const objection = senderObjection(message.from, dmarc, opened.trigger.allowFrom);
    if (objection) return objection;
    await startMail(backend, { address, opened }, message, { dmarc, dedupe: messageDedupe(message, deliveryId) });
    return undefined;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { code: error.kind, reason: error.message };
  }
}

/** False if the agent is paused, so that this message and all later ones stay. */
async function settle(backend: Backend, owner: Owner, { key, value: held }: Stored<Held>): Promise<boolean> {
  const { organization, agent } = owner;
  const isOver = backend.clock.now() >= held.until;
  if (!isOver && !takesRuns(await readAgent(backend, organization, agent))) return false;
  const folder = folderOf(owner, key.sk);
  const message = await readHeld(backend, folder);
  const objection = message && (await offer(backend, owner, held, message));
  if (objection?.code === 'paused' && !isOver) return false;
  if (objection) {
    const source = `${message?.from} (${held.deliveryId})`;
    await noteDelivery(backend, organization, { ...objection, agent, channel: 'email', outcome: 'dropped', source });
  }
  await backend.blobs.deleteFolder(folder);
  await backend.table.write([{ delete: key }]);
  return true;
}

/** Starts what is held, oldest first, or drops what has outlived the retention. True if it ran out of time. */
export function settleHeldMail(backend: Backend, { organization, agent }: Owner): Promise<boolean> {
  const owner = { organization, agent };
  const deadline = backend.clock.now() + TURN_MS;
  return oneAtATime(async () => {
    for await (const held of scan<Held>(backend.table, { pk: partitionOf(owner), limit: 25 })) {
      if (backend.clock.now() > deadline) return true;
      if (!(await settle(backend, owner, held))) break;
    }
    return false;
  });
}
