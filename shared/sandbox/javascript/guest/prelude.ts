// Everything in this folder runs inside QuickJS, before the script, and may use nothing of Node.
import { OUTPUT_DIR } from '../../sandbox.ts';
import { consoleFor } from './console.ts';
import { codeOf, messageOf, ScriptFault } from './errors.ts';
import { hostOver, type RawCall } from './host.ts';
import { LosslessJson } from './json.ts';
import { defineLazyGlobals, type Load } from './lazy-globals.ts';
import { localize } from './locale.ts';
import { LOCAL_MAIN } from './names.ts';
import { seededRandom } from './random.ts';
import { type Limits, resultChecker } from './result.ts';

export interface Settings extends Limits {
  /** A UUID that is new for each run. */
  nonce: string;
}

type Exports = Record<string, unknown>;

interface Guest {
  /** Resolves to the result's JSON. */
  run(script: Exports | Promise<Exports>, inputs: string, hasLongNumbers: boolean): Promise<string>;
  codeOf: typeof codeOf;
  messageOf: typeof messageOf;
}

/** Sets up the script's globals, and returns what the host calls. */
export function install(settingsJson: string, writeLog: (json: string) => boolean, call: RawCall, load: Load): Guest {
  const settings: Settings = JSON.parse(settingsJson);
  const json = new LosslessJson(settings.nonce);
  Object.assign(JSON, { parse: json.parse.bind(json), stringify: json.stringify.bind(json) });
  Object.assign(globalThis, { console: consoleFor(writeLog) });
  Math.random = seededRandom(settings.nonce);
  const host = hostOver(call);
  defineLazyGlobals(load, host);
  localize(host);
  const ctx = { outputDir: OUTPUT_DIR };

  return {
    async run(script, inputs, hasLongNumbers) {
      const main = mainOf(await script);
      const result = await main(json.parseMarked(inputs, hasLongNumbers), ctx);
      return json.stringifyWith(result, (mark) => resultChecker(settings, mark)) ?? 'null';
    },
    codeOf,
    messageOf,
  };
}

function mainOf(script: Exports): (inputs: unknown, ctx: object) => unknown {
  const main = [script.main, script.default, script[LOCAL_MAIN]].find((found) => typeof found === 'function');
  if (main) return main as ReturnType<typeof mainOf>;
  throw new ScriptFault('The script has no main function. Define `export async function main(inputs, ctx)`.');
}
