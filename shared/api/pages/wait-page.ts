import { html } from 'hono/html';
import { contentOf, type Html, readableTime, rowsTable } from '../../channels/wait-content.ts';
import type { Backend } from '../../runs/backend.ts';
import { type Json, type JsonObject, stringifyJson } from '../../values/json.ts';
import { legible, OUTCOMES, rowsOfAnswer, TEXT_ANSWER, VOTES } from '../../values/wait-text.ts';
import { fieldsOf } from '../../waits/answer.ts';
import { isOverdue } from '../../waits/close.ts';
import { MAX_EDIT_BYTES } from '../../waits/edits.ts';
import type { Link } from '../../waits/links.ts';
import { MAX_COMMENT_LENGTH } from '../../waits/vote.ts';
import { hasVoted, type Vote, type Wait } from '../../waits/wait.ts';
import { unpack } from '../../workspace/packed.ts';
import { type Attempt, editInput, fieldInput } from './field-inputs.ts';
import { page } from './layout.ts';

const CONTROLS = {
  approval: html`<div class="buttons">
<button class="go" name="decision" value="approve">Approve</button>
<button class="stop" name="decision" value="reject">Reject</button></div>`,
  unknown_write: html`<label for="result">If it happened: what the destination answered, as JSON (optional)</label>
<textarea id="result" name="result" rows="3"></textarea>
<p class="soft">Look at the destination first. Sending it again repeats the write if it did arrive.</p>
<div class="buttons">
<button class="go" name="decision" value="happened">It happened</button>
<button name="decision" value="resend">Send it again</button>
<button class="stop" name="decision" value="fail">Fail the step</button></div>`,
};

async function editInputs({ blobs }: Backend, wait: Wait, attempt: Attempt): Promise<Html | false> {
  const data = (await unpack(blobs, wait.data)) as JsonObject;
  // A value that is too large to edit would only make the form too large to post.
  const keys = wait.editable.filter((key) => Buffer.byteLength(stringifyJson(data[key])) < MAX_EDIT_BYTES);
  const others = wait.quorum > 1 && html`<p class="soft">After a change, the others are asked again.</p>`;
  const inputs = keys.map((key) => editInput(key, data[key] as Json, attempt));
  return inputs.length > 0 && html`<h2>Change before approving</h2>${others}${inputs}`;
}

const REASSIGN = html`<details><summary>Hand this to someone else</summary><form method="post">
<label for="to">A member's email address</label><input id="to" name="reassign.to" type="email" required>
<div class="buttons"><button>Hand over</button></div></form></details>`;

async function controls(backend: Backend, wait: Wait, attempt: Attempt): Promise<Html> {
  if (wait.kind === 'question') {
    const fields = (await fieldsOf(backend, wait)) ?? [TEXT_ANSWER];
    return html`${fields.map((field) => fieldInput(field, attempt))}
<div class="buttons"><button class="go">Send answer</button></div>`;
  }
  return html`<input type="hidden" name="dataHash" value="${wait.dataHash}">
${await editInputs(backend, wait, attempt)}
<label for="comment">Comment (optional)</label>
<textarea id="comment" name="comment" rows="2" maxlength="${MAX_COMMENT_LENGTH}">${attempt.typed?.get('comment')}</textarea>
${CONTROLS[wait.kind]}`;
}

async function form(backend: Backend, wait: Wait, email: string, attempt: Attempt): Promise<Html> {
  const quorum = wait.quorum > 1 ? ` ${wait.quorum} people must approve.` : '';
  const expiry = wait.expiresAt === undefined ? '' : ` Open until ${readableTime(wait.expiresAt)}.`;
  // Enter in an input presses a form's first button, which must not be Approve.
  const guard = wait.editable.length > 0 && html`<button disabled hidden></button>`;
  return html`<form method="post">${guard}${await controls(backend, wait, attempt)}</form>
<p class="soft">You answer as ${email}.${quorum}${expiry}</p>
${wait.kind !== 'unknown_write' && wait.people.some((person) => person.email === email && person.member) && REASSIGN}`;
}

function voteNotice({ by, decision, comment, at }: Vote): Html {
  const tone = decision === 'reject' || decision === 'fail' ? 'notice bad' : 'notice';
  return html`<p class="${tone} text">${by} ${VOTES[decision]} on ${readableTime(at)}.${comment && `\n“${legible(comment)}”`}</p>`;
}

export interface Objection extends Attempt {
  status: number;
  message: string;
}

/** The request, what has been decided so far, and the form if this person still has a say. */
export async function waitPage(
  backend: Backend,
  { wait, email, token }: Link,
  objection?: Objection,
): Promise<Response> {
  const { title, description, changes, rows } = await contentOf(backend, wait);
  const outcome = wait.outcome ?? (isOverdue(wait, backend.clock.now()) ? 'expired' : undefined);
  const voted = hasVoted(wait, email);
  // Those asked may be strangers to each other, so each sees no answer but their own.
  const own = voted && wait.kind === 'question' && wait.answer && (await unpack(backend.blobs, wait.answer));
  const heading = outcome ? OUTCOMES[outcome] : voted ? 'Waiting for the others' : title;
  const content = html`<p class="soft">${wait.organization} · ${wait.agent}</p><h1>${heading}</h1>
${objection && html`<p class="notice bad" role="alert">${objection.message}</p>`}
${(wait.kind !== 'question' || voted) && wait.votes.map(voteNotice)}
<p class="text">${description}</p>
${changes.length > 0 && html`<p class="notice">${changes.join(' ')}</p>`}
${rowsTable(rows)}
${own && rowsTable(rowsOfAnswer(own))}
${outcome || voted ? '' : await form(backend, wait, email, objection ?? {})}
<p class="soft"><a href="${token}/inbox">Everything that waits for you</a></p>
<p class="soft">Step ${wait.path} of run ${wait.run}</p>`;
  return page(`${heading} · ${wait.agent}`, content, objection?.status);
}
