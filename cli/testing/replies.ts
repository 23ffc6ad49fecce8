import type { TestCase } from '../../shared/definition/test-case.ts';
import type { Message, Provider, Turn, TurnRequest } from '../../shared/models/model.ts';
import { scriptedProvider } from '../../shared/models/scripted.ts';
import type { Place } from '../../shared/runs/place.ts';
import { StepError } from '../../shared/values/errors.ts';
import { isJsonObject, type Json } from '../../shared/values/json.ts';
import { shown } from './pattern.ts';
import { namesOf, type StepNames } from './step-names.ts';

/** No step can have this name. */
const IN_ORDER = '';

function textOf(message: Message): string[] {
  if (message.role === 'tool') return message.results.map(({ text }) => text);
  return message.role === 'user' ? [message.text] : [];
}

const PASSAGE = /"id":"(\w+)","base":"[^"]*","document":"([^"]*)"/g;

/** A passage's id changes with its text, so a case cites a document, which stands for the first passage shown of it. */
function withPassageIds(reply: Json, said: string[]): Json {
  if (typeof reply !== 'string') return reply;
  return reply.replace(/\[cite:([^\]]+)\]/g, (marker, cited) => {
    const passage = [...said.join('\n').matchAll(PASSAGE)].find(([, , document]) => document === cited);
    return passage ? `[cite:${passage[1]}]` : marker;
  });
}

/** Plays a case's replies, each once. */
export class Replies {
  /** What each step's model was shown. */
  readonly prompts: { names: StepNames; text: string }[] = [];
  readonly #left: Map<string, Json[]>;
  readonly #fail: (problem: string) => StepError;

  constructor(replies: TestCase['replies'], fail: (problem: string) => StepError) {
    const byStep = Array.isArray(replies) ? { [IN_ORDER]: replies } : (replies ?? {});
    this.#left = new Map(
      Object.entries(byStep).map(([step, given]) => [step, Array.isArray(given) ? [...given] : [given]]),
    );
    this.#fail = fail;
  }

  providerFor({ run, path }: Place): Provider {
    return { turn: (request) => this.#play(namesOf(run, path), request) };
  }

  unused(): string[] {
    return [...this.#left].flatMap(([step, left]) =>
      left.map((reply) => `Unused reply${step && ` for ${step}`}: ${shown(reply)}`),
    );
  }

  async #play(names: StepNames, request: TurnRequest): Promise<Turn> {
    const said = request.messages.flatMap(textOf);
    const turn = this.prompts.push({ names, text: [request.system, ...said].join('\n') });
    const reply = this.#left.get(names.find((name) => this.#left.has(name)) ?? IN_ORDER)?.shift();
    if (reply === undefined) {
      throw this.#fail(`Missing reply: ${names[0]} asked its model ${shown(said.at(-1))}. Add one to \`replies\`.`);
    }
    const { $stop, $error, text = '' } = isJsonObject(reply) ? reply : ({ text: '' } as Record<string, Json>);
    if (typeof $error === 'string') throw new StepError('model_error', $error);
    const stopped = $stop === 'refused' || $stop === 'cut_off';
    const played = await scriptedProvider([stopped ? text : withPassageIds(reply, said)], true).turn({
      ...request,
      turnsBefore: async () => turn,
    });
    return stopped ? { ...played, stop: $stop } : played;
  }
}
