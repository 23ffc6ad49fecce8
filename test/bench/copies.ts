import { join } from 'node:path';
import { openHost } from '../../cli/embedded-host.ts';
import { systemClock } from '../../shared/platform/clock.ts';
import { loadProject } from '../../shared/releases/project.ts';
import { startManually } from '../../shared/triggers/start-agent.ts';
import { listOpenWaits } from '../../shared/waits/wait.ts';
import { sweep } from '../../shared/worker/recovery.ts';
import { derivedId } from '../../shared/workspace/ids.ts';

const IN_FLIGHT = 500;
/** The ids of runs and of due items. The last digit stays, since it picks a due item's partition. */
const TIMED_ID = /(?<![0-9a-z])[0-9a-z]{9}[0-9a-f]{11}([0-9a-f])(?![0-9a-z])/g;

/** Runs an agent until it rests, and gives every item that this left in the table. */
async function record({ backend, engine }, agent) {
  const { table } = backend;
  const keys = new Map();
  const write = table.write;
  table.write = (writes) => {
    for (const { put } of writes) if (put) keys.set(`${put.pk}\n${put.sk}`, { pk: put.pk, sk: put.sk });
    return write.call(table, writes);
  };
  const { runId } = await startManually(backend, { organization: 'bench', agent, input: {} });
  await engine.idle();
  await sweep(backend, { graceMs: 0 });
  table.write = write;
  const [wait] = (await listOpenWaits(backend, 'bench', { run: runId, limit: 1 })).items;
  return { runId, wait, items: (await table.getMany([...keys.values()])).filter(Boolean) };
}

/** The same items under other ids, as if that run had begun at `at`. */
function copyOf({ runId, wait, items }, at) {
  const head = at.toString(36).padStart(9, '0') + '0'.repeat(11);
  const rename = (text) => text.replace(TIMED_ID, `${head}$1`);
  const waitId = wait && `wait_${derivedId(rename(runId), wait.epoch, wait.path, 'approval')}`;
  const change = (text) => (wait ? rename(text).replaceAll(wait.id, waitId) : rename(text));
  return items.map(({ pk, sk, body, ...item }) => ({
    put: { ...item, pk: change(pk), sk: change(sk), body: change(body).replace(/(?<="createdAt":)\d+/, at) },
  }));
}

/**
 * Fills a project with runs, one a second up to `agoMs` before now. Running them all would take minutes, so each
 * agent runs once, and the others are copies of what it stored. `agentAt` names the agent of each, oldest first.
 */
export async function storeRuns(dir, { total, agentAt, agoMs = 0 }) {
  const clock = { now: () => Date.now() - agoMs, at: (instant, callback) => systemClock.at(instant + agoMs, callback) };
  const host = await openHost({ dataDir: join(dir, '.stepwell'), publicUrl: 'http://127.0.0.1', clock, passive: true });
  await host.load(await loadProject(dir), []);
  const originals = new Map();
  const copies = [];
  for (let index = 0; index < total; index++) {
    const agent = agentAt(index);
    if (originals.has(agent)) copies.push(index);
    else originals.set(agent, await record(host, agent));
  }
  const first = clock.now() - total * 1000;
  while (copies.length > 0) {
    const batch = copies.splice(0, IN_FLIGHT);
    await Promise.all(
      batch.map((index) => host.backend.table.write(copyOf(originals.get(agentAt(index)), first + index * 1000))),
    );
  }
  await host.close();
}
