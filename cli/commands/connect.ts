import { setTimeout as sleep } from 'node:timers/promises';
import type { AuthorizationView, ConnectionView } from '../../shared/api/routes/connections.ts';
import { Refusal } from '../../shared/values/errors.ts';
import { type Client, route } from '../clients/client.ts';
import { withClient } from '../clients/connect.ts';
import { CommandError } from '../errors.ts';
import { openBrowser } from '../open-browser.ts';
import { type CommonOptions, note, type Result, table } from '../output.ts';

const POLL_MS = 1000;

const listed = (client: Client, { as }: CommonOptions) => client.listAll<ConnectionView>('/v1/connections', {}, as);

const whose = (member: string | null): string => (member ? ` for ${member}` : '');

export function connect(options: CommonOptions, name: string): Promise<Result> {
  return withClient(options, 'recordsOnly', async (client) => {
    if (client.embedded?.serving === false) {
      throw new Refusal('invalid', 'The browser needs a server to come back to. Start `stepwell dev`, and try again.');
    }
    const path = route`/v1/connections/${name}/authorizations`;
    const begun = await client.call<AuthorizationView>('POST', path, { as: options.as });
    const current = async () =>
      (await listed(client, options)).items.find((each) => each.name === name && each.member === begun.member);
    const before = await current();
    note(`Open this address to connect ${name}${whose(begun.member)}:`, '', begun.url, '');
    note(`The OAuth client must allow the redirect URI ${begun.redirectUri}`, 'Waiting…');
    await openBrowser(begun.url);
    while (Date.now() < Date.parse(begun.expiresAt)) {
      await sleep(POLL_MS);
      const now = await current();
      if (now?.connectedAt && now.connectedAt !== before?.connectedAt)
        return { json: now, lines: [`${name} is connected${whose(now.member)}.`] };
    }
    throw new CommandError('not_connected', `The address has expired. Run \`stepwell connect ${name}\` again.`);
  });
}

export function disconnect(options: CommonOptions & { member?: string }, name: string): Promise<Result> {
  return withClient(options, 'recordsOnly', async (client) => {
    const asked = { as: options.as, query: { member: options.member } };
    const json = await client.call<{ member: string | null }>('DELETE', route`/v1/connections/${name}/tokens`, asked);
    return { json, lines: [`${name} is disconnected${whose(json.member)}.`] };
  });
}

export function list(options: CommonOptions): Promise<Result> {
  return withClient(options, 'recordsOnly', async (client) => {
    const page = await listed(client, options);
    const rows = page.items.map(({ name, type, member, status }) => [name, type, member ?? 'shared', status]);
    return { json: page, lines: table(['NAME', 'TYPE', 'FOR', 'STATUS'], rows, 'No connections.') };
  });
}
