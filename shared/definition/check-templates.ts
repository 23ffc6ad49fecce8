import { messageOf } from '../values/errors.ts';
import { isJsonObject, type Json } from '../values/json.ts';
import { isTemplate, references } from '../values/template.ts';
import { type Report, under } from './fault.ts';
import type { WrittenNode } from './node.ts';
import { suggest } from './suggest.ts';
import type { Outcome, Vantage } from './vantage.ts';

type Reference = ReturnType<typeof references>[number];

/** The names that a reference may start with, each with its fields where these are fixed. */
export type Roots = ReadonlyMap<string, readonly string[] | undefined>;

export const TRIGGER_ROOTS: Roots = new Map([['trigger', ['input', 'actor', 'headers']]]);
export const STEP_ROOTS: Roots = new Map([
  ...TRIGGER_ROOTS,
  ['nodes', undefined],
  ['previous', undefined],
  ['run', ['id', 'agent', 'version', 'organization', 'startedAt']],
]);

/** An approver reads this as the author's own words, so a sender's must not get in directly. */
export const OUTPUT_ROOTS: Roots = new Map([['nodes', undefined]]);

/** What each template of a poll trigger may start with. */
export const POLL_ROOTS: Record<string, string[]> = {
  args: ['cursor', 'page'],
  items: ['result'],
  id: ['item'],
  cursor: ['result', 'cursor', 'page'],
  nextPage: ['result', 'cursor', 'page'],
};

const OUTCOMES = new Map<unknown, Outcome>([
  ['output', 'completed'],
  ['files', 'completed'],
  ['error', 'failed'],
  [undefined, 'ran'],
]);

/** Where a template stands. */
export interface Site {
  roots: Roots;
  vantage: Vantage;
  /** True where a reference that does not resolve is no error. */
  optional?: boolean;
  nodeNamed?(id: string): WrittenNode | undefined;
}

function checkNodeReference(
  { path, hasDefault }: Reference,
  { vantage, optional, nodeNamed }: Site,
  report: Report,
): void {
  const [, id, field] = path;
  if (typeof id !== 'string') {
    report([], 'A reference to `nodes` must name one node', 'Write nodes.<id>.output.');
    return;
  }
  const outcome = OUTCOMES.get(field);
  const odds = vantage.odds(id, outcome ?? 'ran');
  const cited = `\`${path.slice(0, 3).join('.')}\``;
  const target = field === 'output' ? nodeNamed?.(id) : undefined;
  const fault = target?.complete ? target.step?.checkReference?.(target.settings, path.slice(3)) : undefined;
  if (fault) report([], fault.message, fault.fix);
  if (odds === undefined) {
    report([], `${cited} refers to no node`, suggest(id, vantage.ids));
  } else if (outcome === undefined) {
    const fix = suggest(String(field), ['output', 'files', 'error'], `Did you mean nodes.${id}.output.${field}?`);
    report([], `${cited} does not exist: a node has output, files and error`, fix);
  } else if (vantage.odds(id, 'ran') === 'never') {
    const fix = `Refer to an earlier node, or wire "${id}" before this one.`;
    report([], `${cited} refers to a node that cannot have run before this step`, fix);
  } else if (odds === 'never') {
    const [how, other] = outcome === 'failed' ? ['never', 'output'] : ['only', 'error'];
    const message = `${cited} cannot exist: this step is ${how} reached through the error exit of "${id}"`;
    report([], message, `Did you mean nodes.${id}.${other}?`);
  } else if (odds === 'maybe' && !hasDefault && !optional) {
    const verb = vantage.odds(id, 'ran') === 'sure' ? outcome : 'run';
    const fix = `Give it a default, as in {{ ${path.join('.')} | default: "" }}.`;
    report([], `${cited} refers to a node that may not have ${verb} before this step`, fix);
  }
}

function checkReference(reference: Reference, site: Site, report: Report): void {
  const [root, field] = reference.path.map(String) as [string, string?];
  const fields = site.roots.get(root);
  if (!site.roots.has(root)) {
    const isNode = site.vantage.odds(root, 'ran') !== undefined;
    const fix = isNode ? `Did you mean nodes.${root}.output?` : suggest(root, [...site.roots.keys()]);
    report([], `A reference here cannot start with "${root}"`, fix);
  } else if (root === 'nodes') {
    checkNodeReference(reference, site, report);
  } else if (fields && field !== undefined && !fields.includes(field)) {
    const otherwise = root === 'trigger' ? `Did you mean trigger.input.${field}?` : undefined;
    report([], `\`${root}.${field}\` does not exist`, suggest(field, fields, otherwise));
  }
}

/** Each once. None if the setting is not a sound template. */
function referencesIn(setting: Json | undefined, report?: Report): Reference[] {
  if (typeof setting !== 'string' || !isTemplate(setting)) return [];
  try {
    return [...new Map(references(setting).map((found) => [JSON.stringify(found), found])).values()];
  } catch (error) {
    report?.([], messageOf(error), 'Correct it, or put literal braces in {% raw %}…{% endraw %}.');
    return [];
  }
}

/** Checks every template in a setting, however deep. */
export function checkTemplates(setting: Json | undefined, site: Site, report: Report): void {
  for (const reference of referencesIn(setting, report)) checkReference(reference, site, report);
  if (!Array.isArray(setting) && !isJsonObject(setting)) return;
  for (const [key, member] of Object.entries(setting)) checkTemplates(member, site, under(report, key));
}

/** As `checkTemplates`, but `exists` guards. Gives what is known once the rule has held. */
export function checkRuleTemplates(rule: Json | undefined, site: Site, report: Report): Vantage {
  let { vantage } = site;
  if (!isJsonObject(rule)) return vantage;
  for (const [key, member] of Object.entries(rule)) {
    if ((key === 'all' || key === 'any') && Array.isArray(member)) {
      for (const [index, part] of member.entries()) {
        const after = checkRuleTemplates(part, { ...site, vantage }, under(report, key, index));
        if (key === 'all') vantage = after;
      }
    } else checkTemplates(member, { ...site, optional: key === 'value' && 'exists' in rule }, under(report, key));
  }
  for (const { path, hasDefault } of rule.exists === true ? referencesIn(rule.value) : []) {
    const [root, id, field] = path;
    if (root === 'nodes' && !hasDefault) vantage = vantage.given(String(id), OUTCOMES.get(field) ?? 'ran');
  }
  return vantage;
}
