import { CommanderError } from 'commander';
import manifest from '../package.json' with { type: 'json' };
import { CommandError, describeError } from './errors.ts';
import { type CommonOptions, EXIT, note, printResult, type Result } from './output.ts';
import { createProgram } from './program.ts';

const program = createProgram(report);
const args = process.argv.slice(2);
// Elsewhere it is `run --version N`.
if (args.length === 1) program.version(manifest.version);

function report(result: Result): void {
  printResult(result, program.opts<CommonOptions>());
  process.exitCode = result.exit;
}

function reportError(error: unknown): void {
  if (!(error instanceof CommanderError)) {
    const result = describeError(error);
    if (!program.opts<CommonOptions>().json) note(...result.lines);
    report({ ...result, lines: [] });
  } else if (error.exitCode !== 0) {
    // Commander has already printed it.
    const message = error.code === 'commander.help' ? 'Name a command. --help lists them.' : error.message;
    report({ ...describeError(new CommandError('usage', message, EXIT.usage)), lines: [] });
  }
}

async function main(): Promise<void> {
  const streams = [process.stdout, process.stderr];
  // A reader that has left, such as `head`, is no reason to stop in the middle of a run.
  for (const stream of streams) stream.on('error', () => undefined);
  await program.parseAsync(args, { from: 'user' }).catch(reportError);
  await Promise.all(streams.map((stream) => new Promise((flushed) => stream.write('', flushed))));
  process.exit();
}

// Reached only if nothing is left to wait for before the command has ended, which is no success.
process.once('beforeExit', () => process.exit(EXIT.failure));
void main();
