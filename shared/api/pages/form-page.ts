import { html } from 'hono/html';
import type { Html } from '../../channels/wait-content.ts';
import type { Backend } from '../../runs/backend.ts';
import type { OpenForm } from '../../triggers/form.ts';
import type { Refusal } from '../../values/errors.ts';
import { FieldRefusal } from '../../values/form/answer.ts';
import type { Field, FormField } from '../../values/form/fields.ts';
import { legible } from '../../values/wait-text.ts';
import { randomHex } from '../../workspace/ids.ts';
import { REFUSAL_STATUS } from '../responses.ts';
import { fieldInput, labelled, labelOf } from './field-inputs.ts';
import { type Post, TOKEN_INPUT } from './form-post.ts';
import { MAX_POSTED_MEGABYTES, UPLOAD_SCRIPT } from './form-script.ts';
import { type PageScript, page } from './layout.ts';
import type { Visitor } from './visitor.ts';

const titleOf = ({ trigger, agent }: OpenForm): string => trigger.title ?? agent.name;

/** No page can fill in a file input, so a file that is already stored rides beside it. */
function fileInput(field: FormField, post: Post, fault: string | undefined): Html {
  const { name, required } = field;
  const file = post.attached.get(name);
  const input = (attributes: Html): Html => html`<input type="file" ${attributes}${required && !file && ' required'}>`;
  return html`${labelled(name, labelOf(field), fault, input)}
<input type="hidden" id="ticket-${name}" name="${name}" value="${file && post.values.get(name)}">
<p class="soft" id="attached-${name}">${file && `${legible(file.name)} is attached. Choose another file to replace it.`}</p>`;
}

async function uploader({ blobLinks }: Backend, form: OpenForm): Promise<PageScript | undefined> {
  if (!blobLinks || form.fileFields.length === 0) return undefined;
  // Only a signed link tells the bucket's origin. This one goes nowhere.
  const { origin } = new URL(await blobLinks.toPut(`${form.organization}/uploads`, 0));
  return { source: UPLOAD_SCRIPT, connectsTo: origin };
}

export async function formPage(
  backend: Backend,
  form: OpenForm,
  { member }: Visitor,
  post: Post,
  refusal?: Refusal,
): Promise<Response> {
  const faults = refusal instanceof FieldRefusal ? refusal.faults : undefined;
  const typed = new Map([...post.values].map(([name, value]) => [name, String(value)]));
  const inputs = form.fields.map((field) =>
    field.type === 'file'
      ? fileInput(field, post, faults?.get(field.name))
      : fieldInput(field as Field, { typed, faults }),
  );
  const script = await uploader(backend, form);
  const { description } = form.trigger;
  const content = html`<p class="soft">${form.organization}</p><h1>${titleOf(form)}</h1>
${refusal && html`<p class="notice bad" role="alert">Nothing was sent. ${faults ? 'Correct what is marked below.' : refusal.message}</p>`}
${description && html`<p class="text">${description}</p>`}
<form method="post" enctype="multipart/form-data">
<input type="hidden" name="${TOKEN_INPUT}" value="${post.token ?? randomHex(16)}">
${inputs}
${script && html`<noscript><p class="soft">Files of over ${MAX_POSTED_MEGABYTES} MB in all need JavaScript.</p></noscript><p id="progress" role="status"></p>`}
<div class="buttons"><button class="go">Send</button></div></form>
${member && html`<p class="soft">You send this as ${member}.</p>`}`;
  return page(titleOf(form), content, refusal && REFUSAL_STATUS[refusal.kind], script);
}

export function confirmationPage(form: OpenForm, runId: string | undefined): Promise<Response> {
  const content = html`<p class="soft">${form.organization}</p><h1>${titleOf(form)}</h1>
<p class="notice" role="status">Thank you. Your answers have been received.</p>
${runId && html`<p class="soft">Run ${runId}</p>`}
<p><a href="${form.agent.name}">Send another</a></p>`;
  return page(`Received · ${titleOf(form)}`, content);
}
