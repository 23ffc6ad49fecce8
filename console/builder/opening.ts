import { DONE, ERROR } from '../../shared/steps/step.ts';
import type { Sketch, Spot } from './sketch.ts';

/** Where a step from the library goes. Without an exit, it is left unwired in the spot's scope. */
export interface Opening {
  spot: Spot | undefined;
  exit: string | undefined;
}

const freeExit = ({ exits, next }: Spot): string | undefined => exits.find((exit) => !Object.hasOwn(next, exit));

/** At the chosen exit, or the selection's first free one, or its first. With no selection, at the last loose end. */
export function openingAfter({ spots }: Sketch, selected: Spot | undefined, chosen: string | undefined): Opening {
  const spot = selected ?? [...spots.values()].findLast((each) => each.scope === undefined && freeExit(each));
  if (!spot) return { spot, exit: undefined };
  const stands = chosen !== undefined && (chosen === ERROR || spot.exits.includes(chosen));
  return { spot, exit: selected && stands ? chosen : (freeExit(spot) ?? spot.exits[0]) };
}

export function describeOpening({ spot, exit }: Opening): string {
  if (!spot || exit === undefined) return 'Adds a step, not wired';
  if (spot.kind === 'body') return `Adds at the start of ${spot.name}`;
  return exit === DONE ? `Adds after ${spot.name}` : `Adds after ${spot.name} (${exit})`;
}
