import { policyFor, verdictOn } from '../../../definition/authority.ts';
import type { Config, WritePolicy } from '../../../definition/config.ts';
import type { Caller } from '../../../steps/services.ts';
import { findMember } from '../../../workspace/members.ts';
import {
  ASKS,
  type Call,
  callsInside,
  callsOfStep,
  DENIED,
  FREE,
  freedomOf,
  freedomUnder,
  type Project,
  policiesOf,
  type Write,
  writesOf,
} from './calls.ts';
import type { Change, Outline, Step } from './outline.ts';

const MODES: Caller[] = ['off', 'ask', 'smart'];
const CALLERS: Caller[] = [...MODES, 'policy', 'authored'];

/** The project's policy is left out of it, since a stage may have another. */
function isLooser(now: WritePolicy | undefined, before: WritePolicy | undefined): boolean {
  return CALLERS.some((caller) => {
    const under = (agentPolicy: WritePolicy | undefined): number =>
      freedomOf(verdictOn({ access: 'write', caller, projectPolicy: undefined, agentPolicy }));
    return under(now) > under(before);
  });
}

function ofPolicies({ before, after }: Change): string[] {
  const [old, now] = [policiesOf(before), policiesOf(after)];
  return Object.keys({ ...old, ...now }).flatMap((tool) => {
    const [from, to] = [policyFor(old, tool), policyFor(now, tool)];
    const message = `The write policy of ${tool} would go from ${from ?? 'none'} to ${to ?? 'none'}`;
    return isLooser(to, from) ? message : [];
  });
}

/** A new step may write if it asks each time. */
function ofModes({ after, was }: Change): string[] {
  return after.steps.flatMap((step) => {
    const old = was.get(step);
    const most = (old?.step?.settings.shape.writeMode ? (old.settings.writeMode ?? 'off') : 'ask') as Caller;
    const mode = step.settings.writeMode as Caller;
    const message = `The \`writeMode\` of "${step.label}" would be ${mode}, which is looser than ${most}`;
    return MODES.indexOf(mode) > MODES.indexOf(most) ? message : [];
  });
}

function ofRole({ before, after }: Change, config: Config): string[] {
  const mayWrite = ({ trigger: { runAs } }: Outline): boolean => {
    const role = typeof runAs === 'string' ? findMember(config, runAs)?.role : undefined;
    const policies = { projectPolicy: undefined, agentPolicy: undefined };
    return verdictOn({ access: 'write', caller: 'authored', role, ...policies }) === 'allow';
  };
  const message = `The agent runs as ${before.trigger.runAs}, who may not write, and would no longer do so`;
  return mayWrite(after) && !mayWrite(before) ? [message] : [];
}

/** The approval of that name which is nearest to the step. */
const approvalOf = ({ path, settings }: Step, { steps }: Outline): Step | undefined =>
  steps
    .filter((other) => other.id === settings.approvedBy && other.path.slice(0, -1).every((key, at) => key === path[at]))
    .sort((a, b) => b.path.length - a.path.length)[0];

/** It stays only where it was, for the same approval and the same writes. */
function ofApprovedBy({ before, after, was }: Change, old: Write[], now: Write[]): string[] {
  return after.steps.flatMap((step) => {
    const approval = approvalOf(step, after);
    if (!approval) return [];
    const former = was.get(step);
    const stood = former && was.has(approval) && approvalOf(former, before) === was.get(approval);
    const covered = ({ tool }: Write): boolean => old.some((write) => write.step === former && write.tool === tool);
    if (stood && now.filter((write) => write.step === step).every(covered)) return [];
    const message = `With \`approvedBy\`, "${approval.label}" would stand for a gate of "${step.label}" that it did not stand for`;
    return message;
  });
}

/** A raw request can do whatever a tool of its connection does. */
const standsFor = (write: Call, tool: string): boolean =>
  write.tool === tool || (write.reaches !== undefined && tool.startsWith(`${write.reaches}.`));

const aimsAlike = (a: Call, b: Call): boolean => a.tool === b.tool && a.reaches === b.reaches && a.target === b.target;

/** The same write by another kind of step, another tool or another address. */
function ofDetours({ before, was }: Change, old: Write[], now: Write[], { config }: Project): string[] {
  const restricted = Object.entries({ ...policiesOf(before), ...config.writePolicy }).filter(
    ([, to]) => to !== 'allow',
  );
  const formerOf = ({ step, tool }: Write): Write | undefined =>
    old.find((write) => write.step === was.get(step) && write.tool === tool);
  const kept = new Set(now.map(formerOf));

  function objection(write: Write): string | undefined {
    const former = formerOf(write);
    if (former && write.freedom <= former.freedom && aimsAlike(write, former)) return undefined;
    if (former && write.freedom > former.freedom)
      return former.freedom === DENIED ? 'though it may not now' : 'without the approval that it needs now';
    if (write.freedom !== FREE) return undefined;
    const gated = old.filter(({ tool, freedom }) => freedom !== FREE && standsFor(write, tool));
    const replaced = gated.find((each) => !kept.has(each));
    const hasPrecedent = old.some((each) => each.freedom === FREE && aimsAlike(each, write));
    const rival = replaced ?? (hasPrecedent ? undefined : gated[0]);
    if (rival) return `without asking, which "${rival.step.label}" may not do with ${rival.tool}`;
    const [policed] = restricted.find(([tool]) => tool !== write.tool && standsFor(write, tool)) ?? [];
    return policed && !hasPrecedent ? `round the write policy of ${policed}` : undefined;
  }

  return now.flatMap((write) => {
    const how = objection(write);
    return how ? `"${write.step.label}" would write with ${write.tool} ${how}` : [];
  });
}

/** An agent's policies do not reach into the agents that it runs. */
function ofSubagents({ after, was }: Change, old: Write[], now: Write[], project: Project): string[] {
  const policies = policiesOf(after);
  const restricted = Object.keys(policies).filter((tool) => policies[tool] !== 'allow');
  const toolsOf = (step: Step | undefined): string[] =>
    step ? callsOfStep(step, project).map(({ tool }) => tool) : [];

  function objection(call: Call & { freedom: number }, isGated: boolean): string | undefined {
    const isFreeWrite = call.access !== 'read' && call.freedom === FREE;
    const isPoliced =
      policyFor(policies, call.tool) !== undefined &&
      freedomUnder(call, policies, project) <= Math.min(ASKS, call.freedom - 1);
    if (isPoliced || (isFreeWrite && restricted.some((tool) => tool !== call.tool && standsFor(call, tool))))
      return `${call.tool}, round this agent's write policy`;
    const rival = isFreeWrite && !isGated && old.find(({ tool, freedom }) => freedom !== FREE && standsFor(call, tool));
    return rival ? `${call.tool} without asking, which "${rival.step.label}" may not do with ${rival.tool}` : undefined;
  }

  return after.steps.flatMap((step) => {
    const added = toolsOf(step).filter((tool) => !toolsOf(was.get(step)).includes(tool));
    return added.flatMap((child) => {
      const isGated = now.some((write) => write.step === step && write.tool === child && write.freedom !== FREE);
      const [how] = callsInside(child, project).flatMap((call) => objection(call, isGated) ?? []);
      return how ? `"${step.label}" would have ${child} call ${how}` : [];
    });
  });
}

/** Each way in which a change would let a write happen more freely than the draft's policies, modes and gates do now. */
export function looseningsIn(change: Change, project: Project): string[] {
  const [old, now] = [writesOf(change.before, project), writesOf(change.after, project)];
  const settings = [...ofPolicies(change), ...ofModes(change), ...ofRole(change, project.config)];
  return [
    ...settings,
    ...ofApprovedBy(change, old, now),
    // A looser setting would be told again for each write that it frees.
    ...(settings.length > 0 ? [] : ofDetours(change, old, now, project)),
    ...ofSubagents(change, old, now, project),
  ];
}
