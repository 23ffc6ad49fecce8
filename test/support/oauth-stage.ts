import { startDestination } from './destination.ts';
import { CLIENT, startProvider } from './identity-provider.ts';
import { DANA, eventually, openStage } from './stage.ts';

export const DOCUMENT = JSON.stringify({
  openapi: '3.0.3',
  info: { title: 'Accounts', version: '1' },
  paths: { '/me': { get: { operationId: 'me', responses: { 200: { description: 'Whose token it is' } } } } },
});

/** A provider, and an API that takes its live tokens and says whose they are, echoing the token as some do. */
export async function startOAuthVendor() {
  const [provider, api] = await Promise.all([startProvider(), startDestination()]);
  api.answer('/me', ({ headers: { authorization = '' } }) => {
    const email = provider.access.get(authorization.slice('Bearer '.length));
    return email ? { body: { email, authorization } } : { status: 401, body: { refused: authorization } };
  });
  const connection = (oauth = {}) => ({
    ...{ type: 'openapi', document: 'accounts.json', baseUrl: api.url, operations: ['me'] },
    oauth: {
      ...{ authorizeUrl: `${provider.url}/authorize`, tokenUrl: `${provider.url}/token`, scopes: ['read'] },
      ...{ clientId: CLIENT.id, clientSecret: { secret: 'CLIENT_SECRET' }, ...oauth },
    },
  });
  return { provider, api, connection, close: () => Promise.all([provider.close(), api.close()]) };
}

/** Keeps cookies, and follows nothing by itself. `send` is a `fetch`. */
export function newBrowser(send) {
  const jar = new Map();
  return async (address, { headers, through = send, ...init } = {}) => {
    const cookie = [...jar].map((pair) => pair.join('=')).join('; ');
    const response = await through(address, { ...init, redirect: 'manual', headers: { ...headers, cookie } });
    for (const line of response.headers.getSetCookie()) jar.set(...line.split(';')[0].split('='));
    return response;
  };
}

export const formPost = (fields, headers = {}) => ({
  method: 'POST',
  headers: { 'content-type': 'application/x-www-form-urlencoded', ...headers },
  body: new URLSearchParams(fields).toString(),
});

/** Where a connect page leads, if it leads to the vendor. */
export const vendorLinkIn = async (response) =>
  /<a href="([^"]+)">Continue/.exec(await response.text())?.[1].replaceAll('&amp;', '&');

export const callOf = (connection) => ({ type: 'action', tool: `${connection}.me`, args: {} });

/** With the connections `shared` and `own`, which is per member, and an agent of the same name that calls each. */
export async function openOAuthStage(host, agents = {}) {
  const vendor = await startOAuthVendor();
  const connections = { shared: vendor.connection(), own: vendor.connection({ per: 'member' }) };
  const stage = await openStage(host, {
    config: { connections },
    files: { 'accounts.json': DOCUMENT },
    secrets: { CLIENT_SECRET: CLIENT.secret },
    agents: { shared: { nodes: { call: callOf('shared') } }, own: { nodes: { call: callOf('own') } }, ...agents },
  });
  const begin = (name, as = DANA) => stage.api('POST', `/v1/connections/${name}/authorizations`, {}, { as });
  const browsers = new Map();
  /** Each person has one. */
  function browserOf(person = DANA) {
    if (!browsers.has(person)) browsers.set(person, newBrowser(stage.host.fetch));
    return browsers.get(person);
  }
  async function signIn(path, email) {
    const codes = async () => (await stage.mails('sign-in code')).filter(({ to }) => to[0].address === email);
    const before = (await codes()).length;
    await browserOf(email)(`${path}?sign-in`, formPost({ email }));
    const code = await eventually(async () => /\d{8}/.exec((await codes())[before].text)[0]);
    await browserOf(email)(`${path}?sign-in`, formPost({ email, code, signIn: 'check' }));
  }
  const invited = async (name, as = DANA) => new URL((await begin(name, as)).body.url).pathname;
  /** The vendor's address, as that member's browser is given it. */
  async function sentOn(name, as = DANA) {
    const path = await invited(name, as);
    const link = await vendorLinkIn(await browserOf(as)(path));
    if (link) return link;
    await signIn(path, as);
    return vendorLinkIn(await browserOf(as)(path));
  }
  /** The path that the provider sends that member's browser back to. */
  async function granted(name, as = DANA) {
    vendor.provider.person = { email: as };
    return vendor.provider.grant(await sentOn(name, as));
  }
  const connect = async (name, as = DANA) => browserOf(as)(await granted(name, as));
  const close = () => Promise.all([stage.close(), vendor.close()]);
  return {
    ...stage,
    vendor,
    provider: vendor.provider,
    connections,
    begin,
    browserOf,
    signIn,
    invited,
    sentOn,
    granted,
    connect,
    close,
  };
}
