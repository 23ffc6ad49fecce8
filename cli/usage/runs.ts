import type { Command } from 'commander';
import { AS, type Define, from, pairs, version, wholeNumber } from './define.ts';

export function addRunCommands(program: Command, define: Define): void {
  const run = from(() => import('../commands/run.ts'), 'run');
  define(program, 'run <agent>', 'run an agent until it ends or waits', 'run hello --input input.json', run)
    .option('--input <file>', 'a JSON file, or - for standard input (default: {})')
    .option('--file <field=path>', 'upload a file into this field of the input; repeat a field for a list', pairs)
    .option('--eml <file>', 'a saved message, as the input of an agent with an email trigger')
    .option('--version <n>', 'run this release instead of the draft', version)
    .option(...AS);
  const runs = program.command('runs').description('list, show, retry, cancel and export runs');
  const module = () => import('../commands/runs.ts');
  define(runs, 'list', 'list runs, newest first', 'runs list --status failed', from(module, 'list'))
    .option('--agent <name>', 'only those of this agent')
    .option('--status <status>', 'one of running, waiting, completed, failed or cancelled')
    .option('--limit <n>', 'at most this many (default: 50)', wholeNumber(1, 200))
    .option('--cursor <cursor>', 'carry on from an earlier list');
  define(runs, 'show <id>', 'show a run, step by step', 'runs show RUN_ID --json', from(module, 'show'));
  const download = from(() => import('../commands/download.ts'), 'download');
  define(runs, 'download <id>', "save a run's files", 'runs download RUN_ID --out files', download).option(
    '--out <dir>',
    'the folder to save them in (default: one named after the run)',
  );
  const exportRun = from(() => import('../commands/export.ts'), 'exportRun');
  define(runs, 'export <id>', 'print all that is kept of a run', 'runs export RUN_ID --out audit', exportRun)
    .option('--out <dir>', 'write run.json and the files into this new folder')
    .option('--as-test', 'give a case for `stepwell test` that replays the run');
  const retry = from(() => import('../commands/retry.ts'), 'retry');
  define(runs, 'retry [id]', 'continue a failed run on the current definition', 'runs retry RUN_ID --from total', retry)
    .option('--from <step>', 'do this step and what follows again, writes excepted')
    .option('--all', 'retry every failed run')
    .option('--agent <name>', 'retry the failed runs of this agent')
    .option('--error <code>', 'retry the runs that failed with this code')
    .option('--since <time>', 'retry the failed runs that began then or later')
    .option('--dry-run', 'list those runs, and retry none')
    .option(...AS);
  define(runs, 'cancel <id>', 'cancel a run and close its links', 'runs cancel RUN_ID', from(module, 'cancel'));
}

export function addDeliveryCommands(program: Command, define: Define): void {
  const deliveries = program.command('deliveries').description('list what triggers refused or dropped');
  const list = from(() => import('../commands/deliveries.ts'), 'list');
  define(deliveries, 'list', 'list what started no run, and why', 'deliveries list --agent hello', list)
    .option('--agent <name>', 'only those of this agent')
    .option('--limit <n>', 'at most this many (default: 50)', wholeNumber(1, 200))
    .option('--cursor <cursor>', 'carry on from an earlier list');
}
