import type { SettingsPath } from '../steps/step.ts';

export interface Fault {
  file: string;
  /** Lines and columns count from 1. */
  line: number;
  column: number;
  message: string;
  fix: string;
  /** The setting that it is about, which may be missing. Left out if the file cannot be read that far. */
  path?: Path | undefined;
}

/** From the top of a file down to a value. */
export type Path = SettingsPath;

/** Records a fault at a value or at its key. A path that does not exist points at the nearest key above it. */
export type Report = (path: Path, message: string, fix: string, at?: 'key' | 'value') => void;

/** A report whose paths start at `base`. */
export function under(report: Report, ...base: Path): Report {
  return (path, ...rest) => report([...base, ...path], ...rest);
}

export function formatFault({ file, line, column, message, fix }: Fault): string {
  return `${file}:${line}:${column}: ${message}\n  ${fix}`;
}

export class InvalidDefinition extends Error {
  override readonly name = 'InvalidDefinition';
  readonly faults: Fault[];

  constructor(faults: Fault[]) {
    super(faults.map(formatFault).join('\n'));
    this.faults = faults;
  }
}
