import { html } from 'hono/html';
import { finishAuthorization } from '../../connectors/credentials/authorization.ts';
import type { Backend } from '../../runs/backend.ts';
import { connectionsPath } from '../console/paths.ts';
import { browserOf } from './browser.ts';
import { page, redirect } from './layout.ts';

export async function connectedPage(
  backend: Backend,
  organization: string,
  connection: string,
  request: Request,
): Promise<Response> {
  const { member, author } = await finishAuthorization(
    backend,
    { organization, connection },
    new URL(request.url).searchParams,
    browserOf(backend, request),
  );
  if (author.via === 'console') return redirect(connectionsPath(organization));
  const content = html`<p class="soft">${organization}</p><h1>Connected</h1>
<p>${connection} is connected for ${member ?? `all of ${organization}`}. You can close this page.</p>`;
  return page('Connected', content);
}
