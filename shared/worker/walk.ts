import { END, isPure, nodeOf } from '../compiler/plan.ts';
import type { Write } from '../platform/ports.ts';
import type { StepEntry } from '../runs/entries.ts';
import { HandBack, Pause } from '../runs/interruptions.ts';
import { enter } from './enter.ts';
import { entryOf, type Frame } from './frame.ts';

export interface Route {
  start: string;
  /** The node before `start`; empty at the start of the scope. */
  from: string;
  /** The one step with effects that may run; the walk stops before any other. If left out, it runs the whole scope. */
  only?: string;
  /** May store the walk's last writes together with what follows from them, and says whether it has. */
  close?(walked: Walked, writes: Write[]): Promise<boolean>;
}

export interface Walked {
  last: StepEntry;
  /** The node that it stopped before, or `END` if `last` ended the scope. */
  next: string;
}

async function follow(frame: Frame, { start, from, only }: Route): Promise<Walked> {
  for (let id = start, before = from; ; ) {
    const last = (await entryOf(frame, id)) ?? (await enter(frame, id, before));
    const { next: wiring } = nodeOf(frame.scope, id);
    const next = last.exit !== undefined && Object.hasOwn(wiring, last.exit) ? (wiring[last.exit] as string) : END;
    if (next === END || (only !== undefined && next !== only && !isPure(nodeOf(frame.scope, next))))
      return { last, next };
    [id, before] = [next, id];
  }
}

/** Follows exits through a scope, entering each step that the journal does not hold. What it did is durable when it ends. */
export async function walk(frame: Frame, route: Route): Promise<Walked> {
  try {
    const walked = await follow(frame, route);
    const { close } = route;
    await frame.journal.flush(close && ((writes) => close(walked, writes)));
    return walked;
  } catch (error) {
    if (error instanceof Pause || error instanceof HandBack) await frame.journal.flush();
    throw error;
  }
}
