import { exportPKCS8, generateKeyPair, jwtVerify } from 'jose';
import { parseJson } from '../../../shared/values/json.ts';
import { select } from '../query-tokens.ts';
import { serveVendor } from '../record-server.ts';

const TOKEN_PATH = '/services/rest/auth/oauth2/v1/token';
const FIELDS = ['entity', 'memo', 'item', 'total'];

const refusal = (status, code, detail) => ({
  status,
  body: { title: 'Error', status, 'o:errorDetails': [{ detail, 'o:errorCode': code }] },
});

/** NetSuite's REST web services. `state` holds the account's records and limits. */
export async function startNetSuite(algorithm = 'PS256') {
  const { publicKey, privateKey } = await generateKeyPair(algorithm, { extractable: true });
  const vendor = Array.from({ length: 250 }, (_, at) => ({
    id: String(at + 1),
    companyname: at === 6 ? "O'Hara, Ltd" : `Vendor ${at + 1}`,
  }));
  const state = {
    ...{ records: { vendor, vendorBill: [] }, fields: [...FIELDS], tokens: [] },
    ...{ pageSize: 1000, ceiling: 100_000, busy: 0 },
    rowsOf: (query) => select(vendor, query, 'suiteql'),
  };

  async function token(form) {
    const rules = { algorithms: [algorithm], issuer: 'client', audience: server.url + TOKEN_PATH, typ: 'JWT' };
    const jwt = await jwtVerify(form.get('client_assertion'), publicKey, rules).catch(() => undefined);
    const valid =
      form.get('grant_type') === 'client_credentials' &&
      form.get('client_assertion_type') === 'urn:ietf:params:oauth:client-assertion-type:jwt-bearer' &&
      jwt?.protectedHeader.kid === 'certificate' &&
      jwt.payload.scope === 'rest_webservices' &&
      jwt.payload.exp - jwt.payload.iat < 3600;
    if (!valid) return { status: 400, body: { error: 'invalid_grant' } };
    state.tokens.push(crypto.randomUUID());
    return { body: { access_token: state.tokens.at(-1), expires_in: '3600', token_type: 'Bearer' } };
  }

  function page(rows, query) {
    const [limit, offset] = [Number(query.get('limit') ?? 1000), Number(query.get('offset'))];
    if (limit > 1000 || offset % limit !== 0) return refusal(400, 'INVALID_PARAMETER', 'Invalid limit or offset.');
    const reachable = rows.slice(0, state.ceiling);
    const items = reachable
      .slice(offset, offset + Math.min(limit, state.pageSize))
      .map((row) => ({ links: [], ...row }));
    const hasMore = offset + items.length < reachable.length;
    return { body: { links: [], count: items.length, hasMore, items, offset, totalResults: rows.length } };
  }

  function suiteql({ method, headers, query, text }) {
    if (method !== 'POST' || headers.prefer !== 'transient')
      return refusal(400, 'INVALID_HEADER', 'Prefer is required.');
    try {
      return page(state.rowsOf(JSON.parse(text).q), query);
    } catch (error) {
      return refusal(400, 'INVALID_PARAMETER', error.message);
    }
  }

  function search(records, query) {
    let found = records;
    for (const condition of query.get('q')?.match(/(?:"[^"]*"|(?! AND )[^"])+(?: AND |$)/g) ?? []) {
      const [, field, operator, not, value] =
        /^(\w+) (IS|START_WITH|ANY_OF)(_NOT)? (.+?)(?: AND )?$/.exec(condition) ?? [];
      if (!field) return refusal(400, 'INVALID_PARAMETER', 'Invalid search query.');
      const wanted = [JSON.parse(value)].flat().map(String);
      const passes = (text) => (operator === 'START_WITH' ? text.startsWith(wanted[0]) : wanted.includes(text));
      found = found.filter((record) => passes(record[field]) !== Boolean(not));
    }
    return page(
      found.map(({ id }) => ({ id })),
      query,
    );
  }

  function save(record, fields, { path, query }) {
    for (const [name, value] of Object.entries(fields).filter(([name]) => state.fields.includes(name))) {
      const kept = query.get('replace')?.split(',').includes(name) ? [] : (record[name]?.items ?? []);
      record[name] = value?.items ? { items: [...kept, ...value.items] } : value;
    }
    return { status: 204, wrote: true, headers: { location: server.url + path.replace(/[^/]+$/, record.id) } };
  }

  function show(record, query) {
    const names = query.get('fields')?.split(',') ?? Object.keys(record);
    const shown = (value) => (value?.items && query.get('expandSubResources') !== 'true' ? { links: [] } : value);
    return { body: { links: [], ...Object.fromEntries(names.map((name) => [name, shown(record[name])])) } };
  }

  function recordService(request) {
    const { method, headers, path, query, text } = request;
    const [, type, eid, key] = /^\/services\/rest\/record\/v1\/(\w+)(?:\/(eid:)?([\w-]+))?$/.exec(path) ?? [];
    const records = state.records[type];
    if (!records) return refusal(404, 'NONEXISTENT_ID', 'The record type does not exist.');
    if (!key) return search(records, query);
    const fields = text ? parseJson(text) : {};
    const unknown = Object.keys(fields).find((name) => !state.fields.includes(name));
    if (unknown && headers['x-netsuite-propertynamevalidation'] === 'Error')
      return refusal(400, 'INVALID_CONTENT', `Unknown field name '${unknown}'.`);
    const find = () => records.find((record) => record[eid ? 'externalId' : 'id'] === key);
    if (method === 'PUT' && eid && !find()) records.push({ id: String(records.length + 1), externalId: key });
    if (!find()) return refusal(404, 'NONEXISTENT_ID', 'The record instance does not exist.');
    return method === 'GET' ? show(find(), query) : save(find(), fields, request);
  }

  const server = await serveVendor((request) => {
    if (request.path === TOKEN_PATH) return token(new URLSearchParams(request.text));
    if (!state.tokens.some((one) => request.headers.authorization === `Bearer ${one}`))
      return refusal(401, 'INVALID_LOGIN', 'Invalid login attempt.');
    if (state.busy > 0 && state.busy--) return refusal(429, 'CONCURRENCY_LIMIT_EXCEEDED', 'Request blocked.');
    return request.path === '/services/rest/query/v1/suiteql' ? suiteql(request) : recordService(request);
  }, 'application/vnd.oracle.resource+json; type=singular');

  const ids = { accountId: '123_SB1', clientId: 'client', certificateId: 'certificate' };
  const setup = {
    name: 'erp',
    connection: { type: 'netsuite', ...ids, privateKey: { secret: 'KEY' }, algorithm, baseUrl: server.url },
    actions: ['get_record', 'search_records', 'suiteql', 'upsert_record', 'update_record'],
    secrets: { KEY: await exportPKCS8(privateKey) },
  };
  return Object.assign(server, { state, setup });
}
