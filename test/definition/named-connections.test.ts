import { expect, test } from 'vitest';
import { connectionsNamedIn } from '../../shared/definition/named-connections.ts';

test('a connection is named as a credential or before an action, also in a child, and not by a node of its name', () => {
  const connections = { erp: {}, gmail: {}, mail: {}, slack: {} };
  const child = { bundle: { agent: { nodes: { read: { tool: 'gmail.search' } } } } };
  const bundle = { agent: { nodes: { slack: { credentialId: 'erp' } } }, children: { child } };
  expect(connectionsNamedIn({ connections }, [bundle])).toEqual(['erp', 'gmail']);
});
