import { setTimeout as sleep } from 'node:timers/promises';
import { type Config, isModelConnection } from '../../definition/config.ts';
import { roundUsd } from '../../definition/prices.ts';
import { listed } from '../../definition/suggest.ts';
import { type ChosenModel, openModel } from '../../loop/model-choice.ts';
import { costOf } from '../../loop/turn-cost.ts';
import { type Message, ModelBusy, type Turn, type TurnRequest } from '../../models/model.ts';
import type { Backend } from '../../runs/backend.ts';
import { Refusal, StepError } from '../../values/errors.ts';
import { scrub } from '../../workspace/scrub.ts';
import type { ProposalView, WishView } from './views.ts';

const TURN_TIMEOUT_MS = 10 * 60_000;

/** Somebody is waiting, so a busy model is given few chances. */
const PAUSES_MS = [1000, 4000];
const LONGEST_PAUSE_MS = 20_000;

export async function chosenModel(backend: Backend, config: Config, wish: WishView): Promise<ChosenModel> {
  const { connections = {}, defaultModel } = config;
  const names = Object.entries(connections).flatMap(([name, each]) => (isModelConnection(each) ? name : []));
  const credentialId = wish.credentialId ?? defaultModel?.credentialId;
  if (credentialId === undefined || !names.includes(credentialId)) {
    const fault = credentialId ? `There is no model connection "${credentialId}".` : 'No model is set.';
    const fix =
      names.length > 0
        ? `Choose one of ${listed(names)}, or name one under \`defaultModel\` in stepwell.yaml.`
        : 'Add a model connection to stepwell.yaml, and name it under `defaultModel`.';
    throw new Refusal('invalid', `${fault} ${fix}`);
  }
  const model = wish.model ?? (credentialId === defaultModel?.credentialId ? defaultModel?.model : undefined);
  if (!model && connections[credentialId]?.type !== 'scripted')
    throw new Refusal('invalid', `Name a model to use at the connection "${credentialId}".`);
  return openModel(backend, config.organization, { credentialId, model }).catch((error) => {
    throw error instanceof StepError ? new Refusal('invalid', error.message) : error;
  });
}

/** The turns that one request takes with the model, and what they cost. */
export class Sitting {
  readonly usage: ProposalView['usage'];
  readonly #chosen: ChosenModel;
  readonly #system: string;
  readonly #signal: AbortSignal;
  readonly #messages: Message[] = [];
  #turns: number;

  /** `turnsBefore` are those of the conversation's earlier requests. */
  constructor(chosen: ChosenModel, system: string, turnsBefore: number, signal: AbortSignal) {
    this.usage = { model: chosen.model, inputTokens: 0, outputTokens: 0, usd: 0 };
    this.#chosen = chosen;
    this.#system = system;
    this.#turns = turnsBefore;
    this.#signal = signal;
  }

  /** Throws a `StepError` if the model gives no answer. */
  async say(text: string, onText: (delta: string) => void): Promise<Turn> {
    const { model, secrets, tariff } = this.#chosen;
    this.#messages.push({ role: 'user', text });
    const turn = scrub(
      await this.#ask({
        ...{ model, system: this.#system, messages: [...this.#messages], tools: [], onText },
        ...{ turnsBefore: async () => this.#turns, timeoutMs: TURN_TIMEOUT_MS, signal: this.#signal },
      }),
      secrets,
    );
    this.#turns++;
    this.#messages.push({ role: 'assistant', turn });
    const { usage } = this;
    const usd = costOf(await tariff(), turn.tokens);
    usage.inputTokens += turn.tokens.input;
    usage.outputTokens += turn.tokens.output;
    usage.usd = usd === undefined || usage.usd === null ? null : roundUsd(usage.usd + usd);
    return turn;
  }

  async #ask(request: TurnRequest): Promise<Turn> {
    for (let failures = 0; ; failures++) {
      this.#signal.throwIfAborted();
      try {
        return await this.#chosen.provider.turn(request);
      } catch (error) {
        if (!(error instanceof ModelBusy)) throw error;
        const pauseMs = error.retryAfterMs ?? PAUSES_MS[failures] ?? 0;
        if (failures === PAUSES_MS.length || pauseMs > LONGEST_PAUSE_MS)
          throw new StepError(
            'model_unavailable',
            `${request.model} gave no answer. ${error.message} Ask again later.`,
          );
        await sleep(pauseMs, undefined, { signal: this.#signal });
      }
    }
  }
}
