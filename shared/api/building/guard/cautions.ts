import { access } from '../../../definition/triggers/common.ts';
import { type Json, type JsonObject, jsonEquals, objectOf } from '../../../values/json.ts';
import { approvalCautions, entriesIn, isApproval } from './approval-cautions.ts';
import { ASKS, FREE, type Project, type Write, writesOf } from './calls.ts';
import { type Change, reachedFrom } from './outline.ts';

type Maybe = string | false;

const SENT = ['method', 'url', 'query', 'headers', 'body', 'args', 'input', 'idempotencyKey', 'idempotent'];

function describe({ tool, step: { step, settings } }: Write): string {
  return step?.type === 'http' ? `${settings.method} ${settings.url}, ${tool}` : tool;
}

function ofWrites({ after, was }: Change, old: Write[], now: Write[]): Maybe[] {
  const unapproved = reachedFrom([after.start], (step, exit) => !isApproval(step) || exit !== 'approved');
  const isUnasked = ({ freedom, step }: Write): boolean =>
    freedom === FREE || (freedom === ASKS && 'approvedBy' in step.settings);
  return now.filter(isUnasked).map((write) => {
    const { step, tool } = write;
    const how = unapproved.has(step) ? 'without asking' : 'after an approval, with no gate of its own';
    const former = old.find((each) => each.step === was.get(step) && each.tool === tool && isUnasked(each));
    if (!former) return `"${step.label}" writes ${how} (${describe(write)}).`;
    const changed = SENT.filter((key) => !jsonEquals(former.step.settings[key], step.settings[key]));
    return changed.length > 0 && `"${step.label}" writes ${how}, and changes its ${changed.join(', ')}.`;
  });
}

function ofLimit(name: string, old: Json | undefined, now: Json | undefined): Maybe {
  if (old === undefined) return false;
  if (now === undefined) return `${name} of ${old} is removed.`;
  return Number(now) > Number(old) && `${name} rises from ${old} to ${now}.`;
}

function ofBudgets({ before, after, was }: Change): Maybe[] {
  const limitsOf = (trigger: JsonObject): JsonObject =>
    (trigger.access === 'public' && access.limits.safeParse(trigger.limits).data) || {};
  const [oldLimits, limits] = [limitsOf(before.trigger), limitsOf(after.trigger)];
  return [
    ofLimit("The agent's `maxBudgetUsd`", before.written.maxBudgetUsd, after.written.maxBudgetUsd),
    ...[...was].map(([now, old]) =>
      ofLimit(`In "${now.label}", \`maxBudgetUsd\``, old.settings.maxBudgetUsd, now.settings.maxBudgetUsd),
    ),
    ...Object.keys(limits).map((key) => ofLimit(`The trigger's \`${key}\``, oldLimits[key], limits[key])),
  ];
}

function ofTrigger(old: JsonObject, now: JsonObject): Maybe[] {
  const became = (holds: (trigger: JsonObject) => boolean): boolean => holds(now) && !holds(old);
  const added = (read: (trigger: JsonObject) => Json | undefined): string =>
    entriesIn(read(now))
      .filter((entry) => !entriesIn(read(old)).includes(entry))
      .join(', ');
  const senders = old.allowFrom !== undefined && added(({ allowFrom }) => allowFrom);
  const origins = added(({ channels }) => objectOf(objectOf(channels).widget).origins);
  const isUnverified = ({ verify }: JsonObject): boolean => objectOf(verify).scheme === 'none';
  const wasVerified = old.verify !== undefined && !isUnverified(old);
  return [
    became(({ access }) => access === 'public') && `The ${now.type} is public: anyone can start a run.`,
    became(isUnverified) && 'The webhook is not verified: anyone who knows its address can start a run.',
    wasVerified &&
      now.verify !== undefined &&
      !isUnverified(now) &&
      !jsonEquals(old.verify, now.verify) &&
      'The webhook is verified by another scheme or secret.',
    became(({ type, allowFrom }) => type === 'email' && !allowFrom) && 'Mail from any sender starts a run.',
    !!senders && `Mail from ${senders} now starts a run too.`,
    !!origins && `The chat can be embedded at ${origins}.`,
    old.type !== undefined &&
      !jsonEquals(old.runAs, now.runAs) &&
      `Runs use the rights of ${now.runAs ?? 'no particular member'} instead of ${old.runAs ?? 'no particular member'}.`,
  ];
}

/** What a change may do, but a person must not overlook. */
export function cautionsIn(change: Change, project: Project): string[] {
  const [old, now] = [writesOf(change.before, project), writesOf(change.after, project)];
  return [
    ...approvalCautions(change, now),
    ...ofWrites(change, old, now),
    ...ofTrigger(change.before.trigger, change.after.trigger),
    ...ofBudgets(change),
  ].filter((caution) => caution !== false);
}
