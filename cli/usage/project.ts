import type { Command } from 'commander';
import { DEFAULT_PORT, DEFAULT_SMTP_PORT } from '../dev/address.ts';
import { type Define, from, STAGE, version, wholeNumber } from './define.ts';

export function addProjectCommands(program: Command, define: Define): void {
  const definitions = () => import('../commands/definitions.ts');
  const init = from(() => import('../commands/init.ts'), 'init');
  const dev = from(() => import('../commands/dev.ts'), 'dev');
  const synth = from(() => import('../commands/synth.ts'), 'synth');
  define(program, 'init [dir]', 'write a small project that runs with no key', 'init my-agents', init).option(
    '--template <name>',
    'start from an example, such as pay-invoice; a wrong name lists them all',
  );
  define(program, 'validate', 'report every fault, with a likely fix', 'validate', from(definitions, 'validate'));
  define(program, 'compile <agent>', "print a draft's state machine", 'compile hello', from(definitions, 'compile'));
  define(program, 'dev', 'serve the drafts on 127.0.0.1, and reload on save', 'dev --port 8080', dev)
    .option('--port <n>', `0 takes any free port (default: ${DEFAULT_PORT})`, wholeNumber(0, 65_535))
    .option(
      '--smtp-port <n>',
      `for email triggers (default: ${DEFAULT_SMTP_PORT}, or 0 with --port 0)`,
      wholeNumber(0, 65_535),
    );
  const openConsole = from(() => import('../commands/console.ts'), 'openConsole');
  define(program, 'console', 'open the console of the running dev, signed in', 'console', openConsole)
    .option('--as <email>', 'as this member (default: the first owner)')
    .option('--organization <name>', "of one of the project's `organizations`");
  const build = from(() => import('../commands/build.ts'), 'build');
  const wish = 'build "Ask finance above 5,000" --agent pay-invoice';
  define(program, 'build <description>', 'have a model write or change a draft', wish, build)
    .option('--agent <name>', 'the draft to change or write (default: a new one, named by the model)')
    .option('--yes', 'save without asking')
    .option('--credential-id <name>', 'a model connection (default: that of `defaultModel`)')
    .option('--model <name>', 'the model at that connection');
  const test = from(() => import('../commands/test.ts'), 'test');
  define(program, 'test [files...]', 'run the cases in tests/, offline', 'test --junit report.xml', test)
    .option('--junit <file>', 'also write the results there, as JUnit XML')
    .option('--version <n>', 'test this release instead of the draft', version)
    .option('--grep <text>', 'only the cases with this in their name or that of their file');
  const cost = from(() => import('../commands/cost.ts'), 'cost');
  define(program, 'cost <agent>', "price a thousand runs of each of an agent's test cases on AWS", 'cost hello', cost)
    .option('--version <n>', 'price this release instead of the draft', version)
    .option('--grep <text>', 'only the cases with this in their name or that of their file');
  define(program, 'release <agent>', 'freeze a draft as a version', 'release hello', from(definitions, 'release'));
  define(
    program,
    'synth',
    "write the project's cdk.out/, with no account or network",
    'synth --stage prod',
    synth,
  ).option(...STAGE);
}
