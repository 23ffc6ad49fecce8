import { checkActions } from '../definition/check-actions.ts';
import { type Config, configFor, type ProjectFile } from '../definition/config.ts';
import { InvalidDefinition, type Report, under } from '../definition/fault.ts';
import { checkSource, type Source } from '../definition/source.ts';
import { stringifyJson } from '../values/json.ts';
import { type DescriptionFile, readDescription, resolveOperations } from './openapi.ts';

/** A stage's settings are one table item, which holds 400 KB. */
const MAX_TOOLS_KB = 200;

const kilobytes = (value: unknown): number => Buffer.byteLength(stringifyJson(value)) / 1024;

function fits({ connections = {} }: Config, report: Report): boolean {
  const sizes = Object.entries(connections).flatMap(([connection, settings]) => {
    const tools = settings.type === 'openapi' ? settings.resolved : settings.type === 'http' && settings.actions;
    return Object.entries(tools || {}).map(([name, tool]) => ({ name: `${connection}.${name}`, kb: kilobytes(tool) }));
  });
  const total = Math.ceil(sizes.reduce((sum, { kb }) => sum + kb, 0));
  if (total <= MAX_TOOLS_KB) return true;
  const largest = sizes.sort((a, b) => b.kb - a.kb).slice(0, 3);
  report(
    ['connections'],
    `The operations and actions of these connections take ${total} KB, and at most ${MAX_TOOLS_KB} KB can be stored`,
    `Choose fewer. The largest are ${largest.map(({ name, kb }) => `${name} (${Math.ceil(kb)} KB)`).join(', ')}.`,
  );
  return false;
}

/** Checks `http` actions, and writes each `openapi` connection's operations into `file`, so that no run needs a document. */
export async function completeRestConnections(dir: string, source: Source, file: ProjectFile): Promise<void> {
  const readings = new Map<string, Promise<DescriptionFile>>();

  async function complete({ connections = {} }: Pick<Config, 'connections'>, report: Report): Promise<void> {
    for (const [name, settings] of Object.entries(connections)) {
      const reportHere = under(report, 'connections', name);
      if (settings.type === 'http') await checkActions(settings, reportHere);
      if (settings.type !== 'openapi') continue;
      const reading = readings.get(settings.document) ?? readDescription(dir, settings.document);
      readings.set(settings.document, reading);
      settings.resolved = await resolveOperations(dir, settings, reading, reportHere);
    }
  }

  const { faults } = await checkSource(source, async (_written, report) => {
    await complete(file, report);
    const baseFits = fits(file, report);
    for (const [name, stage] of Object.entries(file.stages ?? {})) {
      await complete(stage, under(report, 'stages', name));
      if (baseFits) fits(configFor(file, name), under(report, 'stages', name));
    }
  });
  if (faults.length > 0) throw new InvalidDefinition(faults);
}
