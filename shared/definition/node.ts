import { STEP_TYPES } from '../steps/index.ts';
import type { Need, StepType } from '../steps/step.ts';
import { isJsonObject, type Json, type JsonObject } from '../values/json.ts';
import { nodeHeadSchema, nodeId, nodeSchema } from './agent-file.ts';
import type { Report } from './fault.ts';
import { parseShape, soundFields } from './shape.ts';

/** As much as could be understood of a node, which may be faulty. */
export interface WrittenNode {
  id: string;
  written: JsonObject;
  /** Undefined if the type is unknown. */
  step: StepType<unknown> | undefined;
  /** Those that are sound. */
  settings: JsonObject;
  /** True if `settings` meets the step type's schema. */
  complete: boolean;
  /** Its paths start at the node. */
  report: Report;
}

export function readNode(id: string, value: Json, report: Report): WrittenNode {
  const idIssue = nodeId.safeParse(id).error?.issues[0];
  if (idIssue) report([], `"${id}" cannot be the id of a node`, `${idIssue.message}.`, 'key');
  const written = isJsonObject(value) ? value : {};
  const step = typeof written.type === 'string' ? STEP_TYPES.get(written.type) : undefined;
  const parsed = parseShape<object>(step ? nodeSchema(step) : nodeHeadSchema, value, report);
  if (!step) return { id, written, step, settings: {}, complete: false, report };
  const { type: _type, next: _next, ...settings } = (parsed ?? soundFields(step.settings, written)) as JsonObject;
  const lostNothing = (): boolean =>
    Object.keys(step.settings.shape).every((key) => key in settings || !(key in written));
  const complete = parsed !== undefined || (lostNothing() && step.settings.safeParse(settings).success);
  return { id, written, step, settings, complete, report };
}

export const isNote = (node: WrittenNode): boolean => node.step?.type === 'note';

type Asked = Pick<WrittenNode, 'step' | 'written' | 'settings'>;

/** Asks the step type about settings that may be faulty. Undefined if the answer depends on the fault. */
function ask<Answer>(node: Asked, question: 'exits' | 'needs'): readonly Answer[] | undefined {
  try {
    const answers = node.step?.[question]({ ...node.written, ...node.settings });
    return answers?.every((answer) => typeof answer === 'string') ? (answers as readonly Answer[]) : undefined;
  } catch {
    return undefined;
  }
}

export const exitsOf = (node: Asked): readonly string[] | undefined => ask<string>(node, 'exits');
export const callsModel = (node: WrittenNode): boolean => ask<Need>(node, 'needs')?.includes('model') ?? false;
