import type { Config } from '../../definition/config.ts';
import { readDraft } from '../../definition/edit/index.ts';
import type { Backend } from '../../runs/backend.ts';
import type { DraftFolder } from '../../runs/project-files.ts';
import { currentBundles, listTools } from '../../tools/listing.ts';
import { Refusal } from '../../values/errors.ts';
import type { JsonObject } from '../../values/json.ts';
import type { DraftsContextView } from '../draft-views.ts';
import { NEVER_SNIFF_OR_STORE } from '../responses.ts';
import { attemptUntilSound } from './attempts.ts';
import { openingMessage, systemPrompt } from './prompt.ts';
import { twinOf } from './review.ts';
import { chosenModel, Sitting } from './sitting.ts';
import type { BuildEvent, ProgressView, ProposalView, WishView } from './views.ts';

/** It also keeps the connection open while a model thinks. */
const PROGRESS_EVERY_MS = 500;

export interface Workshop {
  backend: Backend;
  config: Config;
  folder: DraftFolder;
  context: DraftsContextView;
}

/** What cannot be read cannot be kept as strict as it is. */
async function startingPoint({ folder, context }: Workshop, { agent, text }: WishView): Promise<JsonObject> {
  const { value, problem } = readDraft(text);
  if (!value) throw new Refusal('invalid', `The draft cannot be read. Mend this by hand first. ${problem}`);
  if (text.trim()) {
    if (agent === undefined) throw new Refusal('invalid', 'Give the `agent` whose draft this is.');
    return value;
  }
  const twin = agent && twinOf(agent, context.agents);
  if (twin && (twin !== agent || (await folder.read(twin)).text.trim()))
    throw new Refusal('conflict', `There is an agent "${twin}". Change that one, or choose another name.`);
  return value;
}

type Work = (onProgress: (progress: ProgressView) => void) => Promise<ProposalView>;

/** The work ends when its reader leaves. */
function streamed({ log }: Backend, work: Work, leaving: AbortController): Response {
  const body = new ReadableStream<Uint8Array>({
    start(controller) {
      const { signal } = leaving;
      const send = (event: BuildEvent): void =>
        signal.aborted ? undefined : controller.enqueue(Buffer.from(`${JSON.stringify(event)}\n`));
      let timer: NodeJS.Timeout | undefined;
      void work((progress) => {
        clearInterval(timer);
        timer = setInterval(() => send({ progress }), PROGRESS_EVERY_MS);
        send({ progress });
      })
        .then((proposal) => send({ proposal }))
        .catch((error) => signal.aborted || log.error('The builder failed', { error: error?.stack ?? String(error) }))
        .finally(() => {
          clearInterval(timer);
          if (!signal.aborted) controller.close();
        });
    },
    cancel: () => leaving.abort(),
  });
  return new Response(body, { headers: { 'content-type': 'application/x-ndjson', ...NEVER_SNIFF_OR_STORE } });
}

/** Answers with progress and then a proposal, a line each. It writes nothing. */
export async function propose(workshop: Workshop, wish: WishView, request: Request): Promise<Response> {
  const { backend, config, folder, context } = workshop;
  const before = await startingPoint(workshop, wish);
  const chosen = await chosenModel(backend, config, wish);
  const [{ tools }, bundles] = await Promise.all([
    listTools(backend, config),
    currentBundles(backend, config.organization),
  ]);
  const project = { config, childOf: (name: string) => bundles.find(({ agent }) => agent.name === name) };
  const standard = { ...wish, before, project, agents: context.agents, check: folder.check };
  const turnsBefore = wish.earlier.reduce((sum, { attempts }) => sum + attempts, 0);
  const leaving = new AbortController();
  const signal = AbortSignal.any([leaving.signal, request.signal]);
  const sitting = new Sitting(chosen, systemPrompt(context, tools, wish), turnsBefore, signal);
  return streamed(backend, (tell) => attemptUntilSound(sitting, openingMessage(wish), standard, tell), leaving);
}
