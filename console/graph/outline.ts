import type { Agent, Scope } from '../../shared/definition/agent.ts';
import { DONE, ERROR } from '../../shared/steps/step.ts';
import { detailOf, type Look, stepLook, triggerLook } from './step-looks.ts';

/** No node may have this id. */
export const TRIGGER = '$trigger';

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

export type Keyer = (ids: string[]) => Map<string, string>;

/** Gives the keys of one scope after another, by id. Two scopes may use the same id. */
export function keyer(): Keyer {
  const uses = new Map<string, number>([[TRIGGER, 1]]);
  return (ids) =>
    new Map(
      ids.map((id) => {
        const count = (uses.get(id) ?? 0) + 1;
        uses.set(id, count);
        return [id, count === 1 ? id : `${id}~${count}`];
      }),
    );
}

function cardsIn({ start, nodes }: Scope, keysFor: Keyer): Pick<Body, 'start' | 'cards'> {
  const keys = keysFor(Object.keys(nodes));
  const keyOf = (id: string): string => keys.get(id) as string;
  const cards = Object.entries(nodes).map(([id, { type, next, settings, scopes = {} }]) => ({
    key: keyOf(id),
    title: id,
    look: stepLook(type),
    detail: detailOf(settings),
    exits: Object.keys(next).filter((exit) => exit !== ERROR),
    next: Object.fromEntries(Object.entries(next).map(([exit, target]) => [exit, keyOf(target)])),
    bodies: Object.entries(scopes).map(([name, scope]) => ({
      key: `${keyOf(id)}/${name}`,
      label: bodyLabel(type, name),
      ...cardsIn(scope, keysFor),
    })),
  }));
  return { start: keyOf(start), cards };
}

/** Those inside containers too. */
export const allCards = (cards: Card[]): Card[] =>
  cards.flatMap((card) => [card, ...card.bodies.flatMap((body) => allCards(body.cards))]);

export function outlineOf(agent: Agent): Card[] {
  const trigger: Card = {
    key: TRIGGER,
    title: 'Trigger',
    look: triggerLook(agent.trigger.type),
    detail: detailOf(agent.trigger),
    exits: [DONE],
    next: { [DONE]: agent.start },
    bodies: [],
  };
  return [trigger, ...cardsIn(agent, keyer()).cards];
}
