import { cpSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { dataFolder } from '../../cli/data-folder.ts';
import { VirtualClock } from '../../shared/platform/local/virtual-clock.ts';
import { startDestination } from '../support/destination.ts';
import { FIXTURES } from './fixtures.ts';
import { hostAt, writeSettings } from './host.ts';
import { answerPayment } from './runs.ts';

/** A project around a copy of a fixture, an hour after it was made. All of it goes when the test ends. */
export async function openFixture(name) {
  const source = join(FIXTURES, name);
  const read = (file) => JSON.parse(readFileSync(join(source, file), 'utf8'));
  const { at, ...made } = read('runs.json');
  const dir = mkdtempSync(join(tmpdir(), 'stepwell-formats-'));
  const clock = new VirtualClock(at + 3_600_000);
  const erp = await startDestination();
  const hosts = [];
  onTestFinished(async () => {
    for (const host of hosts) await host.close();
    erp.close();
    rmSync(dir, { recursive: true, force: true });
  });
  erp.answer('/payments', answerPayment);
  writeSettings(dir, erp.url);
  cpSync(join(source, 'releases'), join(dir, 'releases'), { recursive: true });
  cpSync(join(source, 'data'), dataFolder(dir), { recursive: true });

  async function open() {
    hosts.push(await hostAt(dir, clock));
    return hosts.at(-1);
  }
  return { ...made, ...read('tasks.json'), items: read('items.json'), dir, clock, erp, open };
}
