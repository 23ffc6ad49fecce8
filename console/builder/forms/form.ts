import { createContext, use } from 'react';
import type { Edit } from '../../../shared/definition/edit/index.ts';
import { startsWith } from '../../../shared/definition/edit/values.ts';
import type { Path } from '../../../shared/definition/fault.ts';
import type { Json, JsonObject } from '../../../shared/values/json.ts';
import type { Completions } from '../../ui/code-editor.tsx';
import type { Project } from './project.ts';
import type { Schema } from './schema.ts';

export interface PlacedFault {
  path?: Path;
  message: string;
  fix?: string;
}

/** What every control of one panel shares. Paths start at `subject`, which is the node, the trigger or the agent. */
export interface Form {
  agent: JsonObject;
  at: Path;
  subject: JsonObject;
  faults: Required<PlacedFault>[];
  readOnly: boolean;
  edit(edits: Edit[]): void;
  /** For a finished change, which may add, rename or remove an exit: the wiring follows. */
  reshape(edits: Edit[]): void;
  project: Project;
  completionsFor(setting: string): Completions;
}

export const FormContext = createContext<Form | undefined>(undefined);
export const useForm = (): Form => use(FormContext) as Form;

/** One setting, item or entry. */
export interface Slot {
  schema: Schema;
  path: Path;
  value: Json | undefined;
  label: string;
  required?: boolean;
  /** Its text may hold `{{ … }}`. */
  template?: boolean;
  /** Its row says what it is, so the label is only read out. */
  bare?: boolean;
  /** It is left empty when its last setting is cleared. */
  stays?: boolean;
  /** The edits that give it a value, or none. */
  put(value: Json | undefined): Edit[];
}

/** The faults at a path or below it, but for those under the keys whose own controls show them. */
export function faultsAt({ faults }: Form, path: Path, shownBelow: readonly Path[number][] = []): PlacedFault[] {
  const below = shownBelow.map(String);
  return faults.filter((fault) => startsWith(fault.path, path) && !below.includes(String(fault.path[path.length])));
}
