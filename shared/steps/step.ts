import type { z } from 'zod';
import type { FileReference } from '../values/file.ts';
import type { Json, JsonObject } from '../values/json.ts';
import type { Caller, Services } from './services.ts';

/**
 * What a step reaches for. It picks the Lambda and its grants, and a step with no need is pure: it rides in a
 * neighbour's Task. `wait` means that the step may pause.
 */
export type Need = 'model' | 'sandbox' | 'connections' | 'wait' | 'reply';

export const DONE = 'done';
export const ERROR = 'error';
export const OTHERWISE = 'otherwise';

export type SettingsPath = (string | number)[];

export interface SettingsFault {
  /** From the node down. */
  path: SettingsPath;
  message: string;
  fix: string;
}

/** One occurrence of a node in a run. */
export interface Step {
  /** Such as `bills[3].post`. */
  path: string;
  /** The output of the step before. A step type that reads it sets `readsPrevious`. */
  previous: Json;
  /** Renders every template in a setting. A string that is exactly one `{{ … }}` keeps its value's type. */
  render(setting: Json): Json;
  /** As `render`, but gives undefined where a reference does not resolve. */
  renderIfPresent(setting: Json): Json | undefined;
  renderText(setting: string): string;
  /** As `renderText`, but a value set inside a longer URL is percent-encoded, so that it stays one part of it. */
  renderUrl(setting: string): string;
  /** The same step, with these names bound for its templates. */
  with(bindings: JsonObject): Step;
}

export interface Outcome {
  /** `done` if left out. */
  exit?: string;
  output: Json;
  /** What the step worked on, for the trace. */
  input?: Json;
  files?: FileReference[];
  /** The script that a model wrote. */
  script?: string;
  /** Why a guardrail did not pass. */
  flag?: string;
}

/** Something that a setting names, and where. */
export type Named = [path: SettingsPath, name: string];

/** The parts of the project that a step names. A release freezes its skills and agents with it. */
export interface Uses {
  skills?: Named[];
  agents?: Named[];
  knowledge?: Named[];
  tools?: { named: Named[]; caller: Caller };
}

/** How a container holds its scopes. A release keeps them apart from its settings. */
export interface Bodies<Settings> {
  /** The name of each, and where its `start` and `nodes` are written. */
  find(written: JsonObject): [name: string, path: SettingsPath][];
  /** The names that it binds for the templates inside. */
  binds(settings: Settings): string[];
  alsoForSettings?: boolean;
}

export interface StepType<Settings = never> {
  type: string;
  /** One sentence, for editors and the reference. */
  summary: string;
  /** A strict object without `type` and `next`. Fields made by `fields.ts` are marked as templates. */
  settings: z.ZodObject;
  /** Without `error`, which every node has. None means that the node takes no `next`. */
  exits(settings: Settings): readonly string[];
  needs(settings: Settings): readonly Need[];
  bodies?: Bodies<Settings>;
  uses?(settings: Settings): Uses;
  readsPrevious?(settings: Settings): boolean;
  /** Faults that the schema cannot express. */
  check?(settings: Settings): SettingsFault[];
  /** Why a template may not refer to this path below the step's output. */
  checkReference?(settings: Settings, path: SettingsPath): Omit<SettingsFault, 'path'> | undefined;
  /** May be entered any number of times: the services journal their own effects. */
  run(settings: Settings, step: Step & Services): Outcome | Promise<Outcome>;
}

export function defineStep<Type extends string, Schema extends z.ZodObject>(
  type: StepType<z.output<Schema>> & { type: Type; settings: Schema },
): Omit<StepType<z.output<Schema>>, 'type' | 'settings'> & { type: Type; settings: Schema } {
  return type;
}

export const onlyDone = (): readonly string[] => [DONE];
export const pure = (): readonly Need[] => [];

export const BODY = 'body';
export const singleBody = (): [string, SettingsPath][] => [[BODY, []]];

/** A step with no input mapping receives the previous output. */
export const inputOf = (mapping: Json | undefined, step: Step): Json =>
  mapping === undefined ? step.previous : step.render(mapping);
