import { normalAddress } from '../values/members.ts';
import { isTemplate } from '../values/template.ts';
import type { Config } from './config.ts';
import type { Report } from './fault.ts';
import type { WrittenNode } from './node.ts';
import { expand } from './people.ts';
import { suggest } from './suggest.ts';

export function checkMember(email: string, { members }: Config, report: Report): void {
  const emails = members.map((member) => member.email);
  if (emails.includes(normalAddress(email))) return;
  report([], `${email} is not a member`, suggest(email, emails, 'Add them to `members` in stepwell.yaml.'));
}

const entriesOf = (setting: unknown): string[] => [setting].flat().filter((entry) => typeof entry === 'string');

/** `fallback` is the agent's `approvers`. */
export function checkApprovers(
  { id, written, settings, report }: WrittenNode,
  fallback: unknown,
  config: Config,
): void {
  if (written.approvers === undefined && fallback === undefined) {
    report([], `"${id}" has nobody to ask`, 'Add `approvers` here or at the top of the agent.');
  }
  const named = entriesOf(written.approvers === undefined ? fallback : settings.approvers);
  // A template may give any number of people.
  if (named.length === 0 || named.some(isTemplate)) return;
  const excluded = expand(config, entriesOf(settings.exclude));
  const count = expand(config, named).filter((email) => !excluded.includes(email)).length;
  if (count === 0) {
    const fix = 'Name someone who is not under `exclude`, or a role that a member holds.';
    report(['approvers'], `"${id}" has nobody to ask`, fix);
  } else if (count < Number(settings.quorum)) {
    const message = `A quorum of ${settings.quorum} can never be met: only ${count} can be asked`;
    report(['quorum'], message, 'Lower `quorum`, or name more approvers.');
  }
}
