import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { BIN, spawnStepwell } from '../../examples/demo/stepwell.ts';

export const OWNER = 'owner@example.com';

export const count = (number) => number.toLocaleString('en');

/** Gives what the built command prints. */
export const stepwell = (dir, ...args) =>
  execFileSync(process.execPath, [BIN, ...args, '--project', dir], {
    encoding: 'utf8',
    stdio: 'pipe',
    maxBuffer: 2 ** 30,
  });

export const createKey = (dir) => stepwell(dir, 'keys', 'create', '--member', OWNER).trim();

function readiness({ child, printed, ended }) {
  return new Promise((resolve, reject) => {
    child.stdout.on('data', () => /^}$|^{.*}$/m.test(printed.stdout) && resolve(JSON.parse(printed.stdout)));
    ended.then(({ stderr }) => reject(new Error(`stepwell dev ended.\n${stderr}`)));
  });
}

function clientOf(url, key) {
  async function send(path, { headers, ...init } = {}) {
    const response = await fetch(url + path, { ...init, headers: { authorization: `Bearer ${key}`, ...headers } });
    if (!response.ok) assert.fail(`${path}: ${response.status} ${await response.text()}`);
    return response;
  }
  const get = async (path, headers) => (await send(path, { headers })).json();
  const json = { 'content-type': 'application/json', prefer: 'wait=25' };
  const post = async (path, body, headers) =>
    (await send(path, { method: 'POST', body: JSON.stringify(body), headers: { ...json, ...headers } })).json();
  async function settled(run, status = 'completed') {
    while (run.status === 'running') run = await get(`/v1/runs/${run.id}`, json);
    assert.equal(run.status, status, run.error?.message);
    return run;
  }
  return {
    ...{ send, get, post, settled },
    awaitRun: (id, status) => settled({ id, status: 'running' }, status),
    run: async (agent, input, status) => settled(await post(`/v1/agents/${agent}/runs`, { input }), status),
    /** Every page of a list. */
    async pages(path, cursorField = 'cursor') {
      const pages = [await get(path)];
      for (let cursor = pages[0][cursorField]; cursor; cursor = pages.at(-1)[cursorField]) {
        pages.push(await get(`${path}${path.includes('?') ? '&' : '?'}cursor=${encodeURIComponent(cursor)}`));
      }
      return pages;
    },
  };
}

/** Gives `work` the built `stepwell dev`, in a process of its own, with a client that calls it over loopback. */
export async function whileServed(dir, key, work) {
  const began = performance.now();
  const dev = spawnStepwell(['dev', '--project', dir, '--port', '0', '--json']);
  const megabytes = () => Number(execFileSync('ps', ['-o', 'rss=', '-p', String(dev.child.pid)])) / 1024;
  try {
    const ready = await readiness(dev);
    return await work({ ...ready, ...clientOf(ready.url, key), dir, began, megabytes });
  } finally {
    dev.child.kill();
    await dev.ended;
  }
}

/** The same for a fresh project, which it then removes. */
export const withServed = ({ dir, remove }, work) => whileServed(dir, createKey(dir), work).finally(remove);
