import { html } from 'hono/html';
import { type Html, readableTime } from '../../channels/wait-content.ts';
import type { Backend } from '../../runs/backend.ts';
import { gistOf, legible, TITLES } from '../../values/wait-text.ts';
import { listInbox } from '../../waits/inbox.ts';
import { tokenFor } from '../../waits/links.ts';
import type { Person, Wait } from '../../waits/wait.ts';
import { unpack } from '../../workspace/packed.ts';
import { page } from './layout.ts';

const PAGE_SIZE = 50;

async function entry(backend: Backend, wait: Wait, email: string): Promise<Html> {
  const token = await tokenFor(backend, wait, wait.people.find((person) => person.email === email) as Person);
  const gist = gistOf(legible(await unpack(backend.blobs, wait.description)), 140);
  return html`<li><a href="../${token}">${gist || TITLES[wait.kind]}</a>
<p class="soft">${TITLES[wait.kind]} · ${wait.agent} · ${readableTime(wait.openedAt)}</p></li>`;
}

/** It holds all of a person's links, so it is only for someone who has signed in. */
export async function inboxPage(
  backend: Backend,
  organization: string,
  email: string,
  from?: string,
): Promise<Response> {
  const { items, cursor } = await listInbox(backend, organization, email, { cursor: from, limit: PAGE_SIZE });
  const entries = await Promise.all(items.map((wait) => entry(backend, wait, email)));
  const content = html`<p class="soft">${organization} · ${email}</p><h1>Waiting for you</h1>
${entries.length > 0 || cursor ? html`<ul>${entries}</ul>` : html`<p>Nothing is waiting for you.</p>`}
${cursor && html`<p><a href="?cursor=${encodeURIComponent(cursor)}">Later requests</a></p>`}`;
  return page('Waiting for you', content);
}
