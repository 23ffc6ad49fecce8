import type { Config } from '../../definition/config.ts';
import type { Backend } from '../../runs/backend.ts';
import type { Started } from '../../runs/start.ts';
import { Refusal } from '../../values/errors.ts';
import { refuseIfPaused, takesRuns } from '../../workspace/agents.ts';
import { noteDelivery } from '../../workspace/deliveries.ts';
import { readConfig } from '../../workspace/settings.ts';
import { openTrigger } from '../open.ts';
import { findMailbox, type Mailbox, mailDomain } from './addresses.ts';
import { holdMail } from './held.ts';
import { type Message, readMessage } from './message.ts';
import { claimedDmarc, type Dmarc, loopObjection, type Objection, senderObjection } from './screen.ts';
import { messageDedupe, startMail } from './start.ts';

export interface MailDelivery {
  organization: string;
  /** The receiving server's. */
  id: string;
  /** The envelope's sender and recipients. */
  returnPath: string;
  recipients: string[];
  /** Left out where the message's own claim is believed. */
  dmarc?: Dmarc;
  /** What the receiving server holds against it. */
  verdict?: Objection | undefined;
  /** The sender is still connected, and can be told no. */
  refusable: boolean;
  read(): Promise<Uint8Array>;
}

export type Declined = Objection & { outcome: 'refused' | 'dropped' | 'held' };

export const UNKNOWN_RECIPIENT: Objection = {
  code: 'unknown_recipient',
  reason: 'No agent with an email trigger has this address.',
};

const HELD: Declined = {
  code: 'paused',
  outcome: 'held',
  reason: 'The agent is paused. The message starts its run once the agent is resumed.',
};

function asObjection(error: unknown): Objection {
  if (!(error instanceof Refusal)) throw error;
  return { code: error.kind, reason: error.message };
}

async function findLoop(
  backend: Backend,
  config: Config,
  message: Message,
  returnPath: string | undefined,
): Promise<Objection | undefined> {
  const fromAnAgent = (await findMailbox(backend, config, message.from)) !== undefined;
  return loopObjection(config, message, { returnPath, fromAnAgent });
}

async function offer(
  backend: Backend,
  mailbox: Mailbox,
  message: Message,
  delivery: MailDelivery,
): Promise<Started | Objection | Declined> {
  const dmarc = delivery.dmarc ?? claimedDmarc(message);
  const objection = senderObjection(message.from, dmarc, mailbox.opened.trigger.allowFrom);
  if (objection) return objection;
  if (!takesRuns(mailbox.opened.record) && !delivery.refusable) {
    await holdMail(backend, mailbox, message, { deliveryId: delivery.id, dmarc });
    return HELD;
  }
  refuseIfPaused(mailbox.opened.record);
  return startMail(backend, mailbox, message, { dmarc, dedupe: messageDedupe(message, delivery.id) });
}

/** Gives what became of it for each agent. If it throws, the delivery should be tried again, which starts no run twice. */
export async function receiveMail(backend: Backend, delivery: MailDelivery): Promise<(Started | Declined)[]> {
  const config = await readConfig(backend, delivery.organization);
  const decline = async (agent: string, objection: Objection, refuse: boolean, from = ''): Promise<Declined> => {
    const declined: Declined = { outcome: refuse && delivery.refusable ? 'refused' : 'dropped', ...objection };
    const source = `${from || delivery.returnPath || '<>'} (${delivery.id})`;
    await noteDelivery(backend, delivery.organization, { ...declined, agent, channel: 'email', source });
    return declined;
  };
  const mailboxes = new Map<string, Mailbox>();
  for (const recipient of delivery.recipients) {
    const mailbox = await findMailbox(backend, config, recipient);
    if (!mailbox)
      await decline('', { ...UNKNOWN_RECIPIENT, reason: `${recipient}: ${UNKNOWN_RECIPIENT.reason}` }, true);
    else if (!mailboxes.has(mailbox.opened.agent.name)) mailboxes.set(mailbox.opened.agent.name, mailbox);
  }
  if (mailboxes.size === 0) return [];
  const declineAll = (objection: Objection, refuse: boolean, from?: string): Promise<Declined[]> =>
    Promise.all([...mailboxes.keys()].map((agent) => decline(agent, objection, refuse, from)));

  const message = delivery.verdict ?? (await delivery.read().then(readMessage).catch(asObjection));
  if ('code' in message) return declineAll(message, true);
  // To refuse it would send a bounce, and keep the loop going.
  const loop = await findLoop(backend, config, message, delivery.returnPath);
  if (loop) return declineAll(loop, false, message.from);
  const results: (Started | Declined)[] = [];
  for (const [agent, mailbox] of mailboxes) {
    const result = await offer(backend, mailbox, message, delivery).catch(asObjection);
    results.push('code' in result ? await decline(agent, result, true, message.from) : result);
  }
  return results;
}

/** A saved message, whatever its recipients. Like any start by hand, each gives a new run. */
export async function runSavedMail(
  backend: Backend,
  named: { organization: string; agent: string },
  raw: Uint8Array,
): Promise<Started> {
  const config = await readConfig(backend, named.organization);
  const opened = await openTrigger(backend, named, 'email');
  const message = await readMessage(raw);
  const dmarc = claimedDmarc(message);
  const objection =
    (await findLoop(backend, config, message, message.headers['return-path'])) ??
    senderObjection(message.from, dmarc, opened.trigger.allowFrom);
  if (objection) throw new Refusal('invalid', `This message starts no run. ${objection.reason}`);
  const mailbox = { address: `${named.agent}@${mailDomain(config)}`, opened };
  return startMail(backend, mailbox, message, { dmarc, dedupe: [] });
}
