import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { choose } from './choices.ts';
import { findNode, installPeers, requireProgram } from './setup.ts';

const COMPARE = fileURLToPath(new URL('compare.ts', import.meta.url));

/**
 * What to put before a command so that its network holds nothing but a loopback of its own. Restate asks GitHub for
 * its latest release at every start, even with its telemetry off.
 */
function loopbackOnly() {
  const prefix = [
    'unshare',
    '--map-root-user',
    '--net',
    'sh',
    '-c',
    'PATH=$PATH:/usr/sbin ip link set lo up && exec "$@"',
    'sh',
  ];
  const { status, error, stderr } = spawnSync(prefix[0], [...prefix.slice(1), 'true']);
  const advice = 'Run `apt-get install util-linux iproute2`, and allow user namespaces.';
  assert.equal(status, 0, `The peers run cut off from the network, and that failed: ${error ?? stderr}\n${advice}`);
  return prefix;
}

export function peers(words) {
  const choice = choose(words);
  assert.equal(process.platform, 'linux', 'The comparison with peers reads /proc and runs strace. Run it on Linux.');
  if (choice.lines.includes('flushes')) requireProgram('strace', 'It counts flushes: `apt-get install strace`.');
  const withPeers = choice.names.some((name) => name !== 'stepwell');
  const prefix = withPeers ? loopbackOnly() : [];
  const node = findNode();
  if (withPeers) installPeers(node);
  const [program, ...args] = [...prefix, process.execPath, ...process.execArgv, COMPARE];
  process.exitCode =
    spawnSync(program, [...args, JSON.stringify({ ...choice, node })], { stdio: 'inherit' }).status ?? 1;
}
