import type { Backend } from '../shared/runs/backend.ts';
import { messageOf } from '../shared/values/errors.ts';
import { sweep } from '../shared/worker/recovery.ts';

const INTERVAL_MS = 3000;
const GRACE_MS = 10_000;
/** After days off, every open run is due a look. Past this many, the host serves while it catches up. */
const BEFORE_SERVING = 200;

/** Sweeps at once, then every few seconds. Gives the function that stops it, which waits for the items under way. */
export async function startSweeping(backend: Backend, tidy: () => unknown): Promise<() => Promise<void>> {
  const { clock, log } = backend;
  // Whoever wrote what is due now has died, since one process at a time owns the data.
  const openedAt = clock.now();
  const followed = await sweep(backend, { graceMs: 0, isEnough: (begun) => begun >= BEFORE_SERVING });
  let stopped = false;
  let underWay = Promise.resolve();
  let cancel = (): void => {};

  function later(): void {
    cancel = clock.at(clock.now() + INTERVAL_MS, () => begin(GRACE_MS));
  }

  function begin(graceMs: number): void {
    underWay = sweep(backend, { graceMs, isEnough: () => stopped })
      .then(tidy)
      .catch((error) => log.error('A sweep failed, and will be tried again', { error: messageOf(error) }))
      .then(later);
  }

  if (followed < BEFORE_SERVING) later();
  else begin(clock.now() - openedAt);

  return async () => {
    stopped = true;
    cancel();
    await underWay;
    cancel();
  };
}
