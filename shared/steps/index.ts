import { action } from './action.ts';
import { agent } from './agent.ts';
import { approval } from './approval.ts';
import { ask } from './ask.ts';
import { branch } from './branch.ts';
import { code } from './code.ts';
import { decision } from './decision.ts';
import { delegate } from './delegate.ts';
import { end } from './end.ts';
import { extract } from './extract.ts';
import { forEach } from './for-each.ts';
import { guardrail } from './guardrail.ts';
import { http } from './http.ts';
import { note } from './note.ts';
import { parallel } from './parallel.ts';
import { plan } from './plan.ts';
import { respond } from './respond.ts';
import { skill } from './skill.ts';
import type { StepType } from './step.ts';
import { think } from './think.ts';
import { transform } from './transform.ts';
import { wait } from './wait.ts';
import { whileLoop } from './while.ts';

const STEPS = [
  action,
  agent,
  approval,
  ask,
  branch,
  code,
  decision,
  delegate,
  end,
  extract,
  forEach,
  guardrail,
  http,
  note,
  parallel,
  plan,
  respond,
  skill,
  think,
  transform,
  wait,
  whileLoop,
] as const;

/** Each with its own name and schema, from which the package's types are derived. */
export type KnownStep = (typeof STEPS)[number];

/** The one list that the checker, the compiler and the worker share. */
export const STEP_TYPES: ReadonlyMap<string, StepType<unknown>> = new Map(STEPS.map((step) => [step.type, step]));

export function stepType(type: string): StepType<unknown> {
  const found = STEP_TYPES.get(type);
  if (!found) throw new Error(`This version of Stepwell has no step of type "${type}"`);
  return found;
}
