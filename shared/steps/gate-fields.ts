import { z } from 'zod';
import { durationMs } from '../values/duration.ts';
import { SUBAGENT_PREFIX } from './delegate.ts';
import { duration, identifier, templated } from './fields.ts';
import { people, renderPeople } from './people.ts';
import type { ApprovalRequest, Caller, Gate } from './services.ts';
import type { Named, Step } from './step.ts';

export const approvedBy = identifier
  .optional()
  .describe('An approval that was given on every path to this step. It stands for the gate, so nobody is asked twice.');

/** What an `approval` step and a gate have in common, beside who is asked. */
export const askingFields = {
  expiresIn: duration.default('7d').describe('How long they have to decide.'),
  remindEvery: duration.optional().describe('How often to mail those who have not voted, at most 10 times.'),
  requireSignIn: z
    .boolean()
    .optional()
    .describe('The link shows and decides nothing without a code from a second mail.'),
};

export function askingOf({
  expiresIn,
  remindEvery,
  requireSignIn,
}: z.output<z.ZodObject<typeof askingFields>>): Pick<
  ApprovalRequest,
  'expiresInMs' | 'remindEveryMs' | 'requireSignIn'
> {
  const remindEveryMs = remindEvery === undefined ? undefined : durationMs(remindEvery);
  return { expiresInMs: durationMs(expiresIn), remindEveryMs, requireSignIn };
}

export const gateFields = {
  approval: templated(
    z
      .strictObject({
        approvers: people.optional(),
        quorum: z.int().min(1).default(1),
        editable: z.array(z.string()).default([]).describe('Arguments that an approver may change.'),
        ...askingFields,
      })
      .optional(),
    "Who decides on a write that needs approval; the agent's `approvers` if left out.",
  ),
  approvedBy,
};

export const toolName = z.string().min(1).max(200);

export const allowedTools = z
  .array(toolName)
  .max(64)
  .default([])
  .describe('Tools by name, as `stepwell tools` lists them.');

/** Its templates are rendered only if somebody has to be asked. */
export function gateOf(caller: Caller, settings: Partial<z.output<z.ZodObject<typeof gateFields>>>, step: Step): Gate {
  const { approval, approvedBy: node } = settings;
  const gate: Gate = { caller };
  if (node) gate.approvedBy = () => step.render(`{{ nodes.${node}.output.by }}`) as string[];
  if (!approval) return gate;
  gate.approval = () => {
    const { approvers, quorum, editable } = approval;
    const named = approvers === undefined ? undefined : renderPeople(approvers, step);
    return {
      approvers: named?.written,
      derivedApprovers: named?.derived,
      quorum,
      editable,
      ...askingOf(approval),
    };
  };
  return gate;
}

export const listedTools = (names: readonly string[]): Named[] =>
  names.map((name, index) => [['allowedTools', index], name]);

export const subagentsAmong = (tools: readonly Named[]): Named[] =>
  tools.flatMap(([path, name]): Named[] =>
    name.startsWith(SUBAGENT_PREFIX) ? [[path, name.slice(SUBAGENT_PREFIX.length)]] : [],
  );
