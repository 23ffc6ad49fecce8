import { expect, test } from 'vitest';
import { checkKeys } from '../../cli/checks/stage.ts';
import { Client } from '../../cli/clients/client.ts';
import { jsonResponse } from '../../shared/api/responses.ts';

const [PAST, FUTURE] = ['2020-01-01T00:00:00Z', '2999-01-01T00:00:00Z'];

test.each([
  [[], 'warning'],
  [[{ expiresAt: PAST, revokedAt: null }], 'warning'],
  [[{ expiresAt: null, revokedAt: PAST }], 'warning'],
  [[{ expiresAt: FUTURE, revokedAt: null }], 'ok'],
  [[{ expiresAt: null, revokedAt: null }], 'ok'],
])('only a key that works counts: %j is %s', async (items, status) => {
  const client = new Client({ send: async () => jsonResponse({ items, cursor: null }) });
  expect(await checkKeys({ name: 'prod', config: { members: [] } }, client)).toMatchObject({ status });
});
