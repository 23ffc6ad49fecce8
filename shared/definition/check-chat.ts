import type { Agent } from './agent.ts';
import type { Report } from './fault.ts';
import { suggest } from './suggest.ts';

const idsOf = ({ nodes }: Agent, types: string[]): string[] =>
  Object.keys(nodes).filter((id) => types.includes(nodes[id]?.type ?? ''));

/** The step whose text is the reply of a chat run, apart from what its `respond` steps send. */
export function replySource(agent: Agent): string | undefined {
  const agents = idsOf(agent, ['agent', 'plan']);
  return (agent.trigger.type === 'chat' && agent.trigger.reply) || (agents.length === 1 ? agents[0] : undefined);
}

/** The steps after `source` that may keep its text from the person. */
export function vettersOf({ nodes }: Agent, source: string): string[] {
  const reached = new Set([source]);
  for (const id of reached) for (const target of Object.values(nodes[id]?.next ?? {})) reached.add(target);
  return [...reached].filter((id) => ['approval', 'guardrail'].includes(nodes[id]?.type ?? ''));
}

/** Its paths start at the trigger. */
export function checkChat(agent: Agent, report: Report): void {
  const { trigger } = agent;
  if (trigger.type !== 'chat') return;
  const sources = idsOf(agent, ['agent', 'plan', 'think']);
  if (trigger.reply !== undefined && !sources.includes(trigger.reply)) {
    report(
      ['reply'],
      `"${trigger.reply}" is not an agent, plan or think step`,
      suggest(trigger.reply, sources, 'Name one, or use a `respond` step.'),
    );
  }
  const agents = idsOf(agent, ['agent', 'plan']);
  if (trigger.reply === undefined && agents.length > 1 && idsOf(agent, ['respond']).length === 0) {
    report([], 'Several steps could give the reply', `Add \`reply\`, as one of: ${agents.join(', ')}.`, 'key');
  }
  if (trigger.access !== 'public' && Object.keys(trigger.channels ?? {}).length > 0) {
    report(['channels'], 'People on these channels cannot sign in as members', 'Add `access: public`.', 'key');
  }
}
