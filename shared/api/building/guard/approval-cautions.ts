import { canonicalJson, type Json, type JsonObject, jsonEquals, objectOf } from '../../../values/json.ts';
import { ASKS, type Write } from './calls.ts';
import { type Change, type Outline, reachedFrom, type Step } from './outline.ts';

export const isApproval = ({ step }: Step): boolean => step?.type === 'approval';

export const entriesIn = (setting: Json | undefined): string[] =>
  [setting ?? []]
    .flat()
    .map((entry) => String(entry).trim())
    .sort();

/** Who decides, and how: an approval's own settings, or those of a step's gate. */
function termsOf(step: Step, { written }: Outline): JsonObject {
  const own = isApproval(step) ? step.settings : objectOf(step.settings.approval);
  return { quorum: 1, ...own, approvers: entriesIn(own.approvers ?? written.approvers) };
}

function ofTerms(label: string, old: JsonObject, now: JsonObject): string[] {
  const named = (setting: Json | undefined, none: string): string => entriesIn(setting).join(', ') || none;
  const editable = entriesIn(now.editable).filter((key) => !entriesIn(old.editable).includes(key));
  return [
    !jsonEquals(old.approvers, now.approvers) &&
      `"${label}" is decided by ${named(now.approvers, 'nobody')} instead of ${named(old.approvers, 'nobody')}.`,
    Number(now.quorum) < Number(old.quorum) && `The quorum of "${label}" falls from ${old.quorum} to ${now.quorum}.`,
    !jsonEquals(old.exclude, now.exclude) &&
      `"${label}" excludes ${now.exclude ? named(now.exclude, 'nobody') : 'whoever started the run'}, which it did not.`,
    old.requireSignIn === true && !now.requireSignIn && `"${label}" no longer needs its approvers to sign in.`,
    editable.length > 0 && `The approvers of "${label}" may now edit ${editable.join(', ')}.`,
    !jsonEquals(old.data, now.data) && `"${label}" shows its approvers other data.`,
  ].filter((caution) => caution !== false);
}

const without =
  (approval: Step) =>
  (step: Step, exit: string): boolean =>
    step !== approval || exit !== 'approved';

/** The steps that a run can reach without this approval having been given. */
const unapproved = ({ start }: Outline, approval: Step): Set<Step> => reachedFrom([start], without(approval));

const CHOOSERS = ['decision', 'branch', 'guardrail', 'while'];

/** Each choice that sends a run to one of `targets` without the approval, with what it goes by. */
function waysRound(outline: Outline, approval: Step, targets: Step[], named: (step: Step) => string): string[] {
  const wires = [...unapproved(outline, approval)].flatMap((from) =>
    from.leadsTo.flatMap(([exit, to]) => (without(approval)(from, exit) ? { from, exit, to } : [])),
  );
  const into = new Map(outline.steps.map((step): [Step, typeof wires] => [step, []]));
  for (const wire of wires) into.get(wire.to)?.push(wire);
  const leadThere = new Set(targets);
  for (const step of leadThere) for (const { from } of into.get(step) ?? []) leadThere.add(from);
  return wires
    .filter(({ from, to }) => from.leadsTo.length > 1 && leadThere.has(to))
    .map(({ from, exit }) => {
      const rules = CHOOSERS.includes(from.step?.type ?? '') ? canonicalJson(from.settings) : '';
      return `${named(from)} ${exit} ${rules}`;
    });
}

function ofBypass({ before, after, was }: Change, old: Step, now: Step, writers: Set<Step>): string[] {
  const behind = reachedFrom(old.leadsTo.flatMap(([exit, to]) => (exit === 'approved' ? to : [])));
  const guarded = after.steps.filter((step) => behind.has(was.get(step) as Step));
  const [wasOpen, isOpen] = [unapproved(before, old), unapproved(after, now)];
  const matters = (step: Step): boolean => writers.has(step) || step.step?.type !== 'end';
  const exposed = guarded.filter((step) => matters(step) && isOpen.has(step) && !wasOpen.has(was.get(step) as Step));
  const first = exposed.find((step) => writers.has(step)) ?? exposed[0];
  if (first) return [`"${first.label}" can now be reached without the approval "${now.label}".`];
  const targets = guarded.filter((step) => writers.has(step));
  const formerTargets = targets.map((step) => was.get(step) as Step);
  const known = new Set(waysRound(before, old, formerTargets, ({ label }) => label));
  const ways = waysRound(after, now, targets, (step) => was.get(step)?.label ?? '');
  const open = targets.find((step) => isOpen.has(step));
  return open && ways.some((way) => !known.has(way))
    ? [`The cases in which "${open.label}" runs without the approval "${now.label}" have changed.`]
    : [];
}

/** `writes` are those of the changed draft. */
export function approvalCautions(change: Change, writes: Write[]): string[] {
  const { before, after, was } = change;
  const becomes = new Map([...was].map(([now, old]) => [old, now]));
  const writers = new Set(writes.map(({ step }) => step));
  const gated = new Set(writes.filter(({ freedom }) => freedom === ASKS).map(({ step }) => step));
  return before.steps.flatMap((old) => {
    const now = becomes.get(old);
    if (isApproval(old) && !(now && isApproval(now))) return `The approval "${old.label}" is removed.`;
    if (!now) return [];
    const [oldTerms, terms] = [termsOf(old, before), termsOf(now, after)];
    if (isApproval(old)) return [...ofTerms(now.label, oldTerms, terms), ...ofBypass(change, old, now, writers)];
    return gated.has(now) && entriesIn(oldTerms.approvers).length > 0 ? ofTerms(now.label, oldTerms, terms) : [];
  });
}
