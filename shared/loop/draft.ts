import { replySource, vettersOf } from '../definition/check-chat.ts';
import type { Provider, Turn, TurnRequest } from '../models/model.ts';
import type { Place } from '../runs/place.ts';
import { readReply } from '../steps/respond.ts';
import { scrub } from '../workspace/scrub.ts';

const MAX_DRAFT_LENGTH = 50_000;
const CITATION = / ?\[cite:[^\]]{0,500}(\]|$)/g;

function suppliesReply({ run, bundle: { agent }, path }: Place): boolean {
  if (run.replyTo?.channel !== 'chat' || run.replyTo.address.via !== 'web') return false;
  if (agent.nodes[path]?.type === 'respond') return true;
  const named = agent.trigger.type === 'chat' && agent.trigger.reply !== undefined;
  const mayBeSilent = !named && Object.values(agent.nodes).some(({ type }) => type === 'respond');
  return path === replySource(agent) && !mayBeSilent && vettersOf(agent, path).length === 0;
}

/** The last word may be half of a marker or of a key. Scripts that use no spaces are not held back. */
function wholeWords(text: string): string {
  let end = text.length;
  while (/[!-~]/.test(text.charAt(end - 1))) end -= 1;
  return text.slice(0, end);
}

const withoutMarkers = (text: string): string => readReply(text.replace(CITATION, '').trim()).replyText;

/** Takes a turn, and shows its text as it comes if that may be the reply. Only a conversation with `history` is addressed to the person. */
export async function draftingTurn(
  place: Place,
  { provider, secrets }: { provider: Provider; secrets: readonly string[] },
  request: TurnRequest & { history?: boolean },
): Promise<Turn> {
  const { drafts } = place.backend;
  if (!drafts || !request.history || request.answerSchema || !suppliesReply(place)) return provider.turn(request);
  let text = '';
  let turn: Turn | undefined;
  drafts.begin(place.run.id, () => withoutMarkers(scrub(turn ? text : wholeWords(text), secrets)));
  const onText = (delta: string): void => {
    if (text.length < MAX_DRAFT_LENGTH) text += delta;
  };
  try {
    turn = await provider.turn({ ...request, onText });
    return turn;
  } finally {
    if (turn?.stop !== 'finished') drafts.drop(place.run.id);
  }
}
