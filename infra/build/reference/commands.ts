import type { Command, Option } from 'commander';
import { createProgram } from '../../../cli/program.ts';
import type { Block } from './definitions.ts';
import { code, markdownTable } from './table.ts';

/** They choose where a client of the API acts. */
const PLACES = ['--url', '--organization', '--stage'];

const leavesOf = (command: Command): Command[] =>
  command.commands.length > 0 ? command.commands.flatMap(leavesOf) : [command];
const wordsOf = (command: Command): string[] => (command.parent ? [...wordsOf(command.parent), command.name()] : []);
const isClient = (command: Command): boolean => command.options.some(({ long }) => long === '--url');
const sentence = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

const optionCells = ({ flags, description, mandatory }: Option): string[] => [
  code(flags) + (mandatory ? ' (required)' : ''),
  sentence(description),
];

function rowsOf(command: Command): string[][] {
  const usage = [...wordsOf(command), command.usage().replace('[options]', '').trim()].join(' ').trim();
  const own = command.options.filter(({ long = '' }) => !(isClient(command) && PLACES.includes(long)));
  return [
    [code(usage), '', sentence(command.description())],
    ...command.registeredArguments.flatMap(({ argChoices, description }) =>
      argChoices ? [['', argChoices.map(code).join(', '), sentence(description)]] : [],
    ),
    ...own.map((option) => ['', ...optionCells(option)]),
  ];
}

export function commandBlocks(): Block[] {
  const program = createProgram(() => undefined);
  const table = (clients: boolean): string =>
    markdownTable(
      ['Command', 'Option', 'Does'],
      leavesOf(program)
        .filter((command) => isClient(command) === clients)
        .flatMap(rowsOf),
    );
  return [
    ['project commands', table(false)],
    ['client commands', table(true)],
    ['common options', markdownTable(['Option', 'Does'], program.options.map(optionCells))],
  ];
}
