import type { Agent, Scope } from '../../shared/definition/agent.ts';
import { detailOf, type Look, stepLook, triggerLook } from './step-looks.ts';

/** No node may have this id. */
export const TRIGGER = '$trigger';
export const ONLY_EXIT = 'done';
export const ERROR_EXIT = 'error';

/** What is drawn of a step or a trigger, whether it comes from a release or from a file that is half done. */
export interface Card {
  /** Unique in the drawing: the step's id, unless another has it too. */
  key: string;
  title: string;
  look: Look;
  detail?: string;
  /** Without the error exit. */
  exits: readonly string[];
  /** From exit to the key of a card in the same scope. */
  next: Record<string, string>;
  bodies: Body[];
}

export interface Body {
  key: string;
  label: string;
  start?: string;
  cards: Card[];
}

export const isNote = (card: Card): boolean => card.look === stepLook('note');

export function bodyLabel(type: string, name: string): string {
  if (type === 'parallel') return name;
  return type === 'forEach' ? 'Each item' : 'Each round';
}

function cardsIn({ nodes }: Scope): Card[] {
  return Object.entries(nodes).map(([id, { type, next, settings, scopes = {} }]) => ({
    key: id,
    title: id,
    look: stepLook(type),
    detail: detailOf(settings),
    exits: Object.keys(next).filter((exit) => exit !== ERROR_EXIT),
    next,
    bodies: Object.entries(scopes).map(([name, scope]) => ({
      key: `${id}/${name}`,
      label: bodyLabel(type, name),
      start: scope.start,
      cards: cardsIn(scope),
    })),
  }));
}

export function outlineOf(agent: Agent): Card[] {
  const trigger: Card = {
    key: TRIGGER,
    title: 'Trigger',
    look: triggerLook(agent.trigger.type),
    detail: detailOf(agent.trigger),
    exits: [ONLY_EXIT],
    next: { [ONLY_EXIT]: agent.start },
    bodies: [],
  };
  return [trigger, ...cardsIn(agent)];
}
