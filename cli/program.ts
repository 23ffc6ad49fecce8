import { Command, Option } from 'commander';
import type { Result } from './output.ts';
import { type Define, STAGE, URL } from './usage/define.ts';
import { addProjectCommands } from './usage/project.ts';
import { addDeliveryCommands, addRunCommands } from './usage/runs.ts';
import { addReleaseCommands, addStageCommands } from './usage/stages.ts';
import { addWaitCommands } from './usage/waits.ts';
import { addAccessCommands, addConnectionCommands, addKnowledgeCommands, addToolCommands } from './usage/workspace.ts';

const EPILOGUE = `
Example:
  stepwell init my-agents && cd my-agents && stepwell run hello --input input.json

Exit codes: 0 success, 1 a failed run or check, 2 bad usage or an invalid definition, 3 a run left waiting.`;

export function createProgram(report: (result: Result) => void): Command {
  const program = new Command('stepwell')
    .description('Durable AI agents, on this machine or on AWS.')
    .option('--project <dir>', 'the folder with stepwell.yaml', '.')
    .option('--json', 'print exactly one JSON document')
    .addHelpText('after', EPILOGUE)
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError('Add --help to see how it is used.')
    .exitOverride();
  const define: Define = (parent, usage, summary, example, load) => {
    const shown = `\nExample:\n  stepwell ${example}`;
    // A group, such as `runs`, shows the example of its first command.
    if (parent !== program && parent.commands.length === 0) parent.addHelpText('after', shown);
    return parent
      .command(usage)
      .description(summary)
      .addHelpText('after', shown)
      .action(async function (this: Command) {
        const result = await (await load())(this.optsWithGlobals() as never, ...(this.processedArgs as never[]));
        if (result) report(result);
      });
  };
  // A client of the API can be pointed at any host.
  const defineClient: Define = (...definition) =>
    define(...definition)
      .option(...URL)
      .addOption(new Option('--organization <name>', "act on one of the project's `organizations`").conflicts('url'))
      .addOption(new Option(STAGE[0], 'act on this deployed stage, with your AWS credentials').conflicts('url'));
  addProjectCommands(program, define);
  addStageCommands(program, define);
  for (const add of [
    addRunCommands,
    addReleaseCommands,
    addWaitCommands,
    addDeliveryCommands,
    addToolCommands,
    addKnowledgeCommands,
    addAccessCommands,
    addConnectionCommands,
  ])
    add(program, defineClient);
  return program;
}
