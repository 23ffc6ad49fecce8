import pLimit from 'p-limit';
import { z } from 'zod';
import { prepareRequest } from '../connectors/http/request.ts';
import { sendRequest } from '../connectors/http/send.ts';
import type { Backend } from '../runs/backend.ts';
import { messageOf } from '../values/errors.ts';
import type { Json, JsonObject } from '../values/json.ts';
import { gistOf } from '../values/wait-text.ts';
import type { Settings } from '../vendors/slack/index.ts';
import * as slack from '../vendors/slack/web-api.ts';
import { linkFor } from '../waits/links.ts';
import { type Person, type Wait, waitKey } from '../waits/wait.ts';
import { derivedId } from '../workspace/ids.ts';
import { create } from '../workspace/records.ts';
import { scrub } from '../workspace/scrub.ts';
import { readSecret } from '../workspace/secrets.ts';
import { ACTIONS, notesOf, type WaitContent } from './wait-content.ts';

/** For all of a mailing's messages together, since a worker or a request is waiting. */
const BUDGET_MS = 5000;
const AT_ONCE = 8;
const GIST_LENGTH = 150;
const CUT = '… (the page shows all of it)';

/** `mark` names the mail that the person has been sent. */
export type Mailed = { person: Person; mark: string };

type Call = (method: string, args: { query: JsonObject } | { body: JsonObject }) => Promise<Json>;

const accepted = z.object({ ok: z.literal(true) });
/** Any other kind of id could be a channel's. */
const found = z.object({ user: z.object({ id: z.string().regex(/^[UW][A-Z0-9]+$/) }) });

async function openSlack(backend: Backend, organization: string, settings: Settings): Promise<Call> {
  const token = (await readSecret(backend, organization, settings.botToken.secret)).trim();
  const connection = { origin: slack.originOf(settings), headers: { authorization: `Bearer ${token}` } };
  const deadline = performance.now() + BUDGET_MS;
  return async (method, args) => {
    const timeoutMs = Math.floor(deadline - performance.now());
    if (timeoutMs <= 0) throw new Error(`Slack took over ${BUDGET_MS / 1000}s.`);
    const url = slack.urlOf(settings, method);
    const request = prepareRequest(
      'body' in args ? { method: 'POST', url, headers: slack.JSON_HEADERS, ...args } : { method: 'GET', url, ...args },
    );
    const delivery = scrub(await sendRequest({ ...request, timeoutMs }, { allow: [], connection }), [token]);
    if (delivery.outcome !== 'answered') throw new Error(delivery.message);
    const { response } = delivery;
    if (accepted.safeParse(response.body).success) return response.body;
    throw new Error(`${method} failed: ${slack.faultOf(response)?.message ?? `status ${response.status}`}`);
  };
}

function fitted(text: string): string {
  const escaped = slack.escapeText(text);
  if (escaped.length <= slack.MAX_SECTION_LENGTH) return text;
  const start = escaped.slice(0, slack.MAX_SECTION_LENGTH - CUT.length).replace(/&[a-z]*$|[\ud800-\udbff]$/, '');
  return slack.unescapeText(start) + CUT;
}

/** The link comes first and is the only one: text from the run could hold a look-alike. */
function compose(wait: Wait, { title, description, changes }: WaitContent, link: string): JsonObject {
  const heading = `*${title}.* <${slack.escapeText(link)}|${ACTIONS[wait.kind]}>`;
  const texts = [description, changes.join(' '), notesOf(wait).join('\n')].filter((text) => text.trim() !== '');
  return {
    ...slack.plainMessage(`${title} (${wait.agent}): ${gistOf(description, GIST_LENGTH)}`),
    blocks: [
      { type: 'section', text: { type: 'mrkdwn', text: heading, verbatim: true } },
      ...texts.map((text) => slack.plainSection(fitted(text))),
    ],
  };
}

type Mailing = { wait: Wait; content: WaitContent; mailed: Mailed[] };

async function message(
  backend: Backend,
  call: Call,
  { wait, content }: Mailing,
  { person, mark }: Mailed,
): Promise<void> {
  // Claimed before it is sent: a message that is lost costs less than one that comes twice.
  const claim = { ...waitKey(wait.organization, wait.id), sk: `slack#${derivedId(person.email)}#${mark}` };
  if (!(await backend.table.write([create(claim, true)]))) return;
  const { user } = found.parse(await call('users.lookupByEmail', { query: { email: person.email } }));
  const body = compose(wait, content, await linkFor(backend, wait, person));
  await call('chat.postMessage', { body: { ...body, channel: user.id } });
}

/** Follows each mail with a direct message, at most once. A fault is logged, and never thrown. */
export async function messageMailed(backend: Backend, settings: Settings, mailing: Mailing): Promise<void> {
  const { wait, mailed } = mailing;
  const note = (error: unknown, to?: string): undefined =>
    void backend.log.error('A Slack message may not have been sent', { wait: wait.id, to, error: messageOf(error) });
  const call = await openSlack(backend, wait.organization, settings).catch(note);
  if (!call) return;
  await pLimit(AT_ONCE).map(mailed, (each) =>
    message(backend, call, mailing, each).catch((error) => note(error, each.person.email)),
  );
}
