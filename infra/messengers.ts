import type { Construct } from 'constructs';
import { approvalsSlackOf, type Config } from '../shared/definition/config.ts';
import type { Release } from '../shared/definition/release.ts';
import type { Functions } from './functions.ts';
import { allowSecret, GRANTS, type GrantTargets, statementsFor } from './grants.ts';

/** Whatever can run a step, end a run or take an answer may be the one to send a reply or a message. */
const REPLYING = ['flow', 'code', 'connector', 'ai', 'recovery', 'api', 'ingress'] as const;

function grantSecret(secret: string, functions: Functions, { data }: GrantTargets): void {
  for (const name of REPLYING.filter((each) => !GRANTS[each].includes('openSecrets'))) {
    functions[name].addToRolePolicy(allowSecret(data, secret));
  }
}

/** Only where approvals also go to Slack. */
export function grantApprovalMessages(config: Config, functions: Functions, targets: GrantTargets): void {
  const slack = approvalsSlackOf(config);
  if (slack) grantSecret(slack.botToken.secret, functions, targets);
}

/** Only where a release has a Telegram or WhatsApp channel. */
export function grantMessengers(
  scope: Construct,
  releases: Release[],
  functions: Functions,
  targets: GrantTargets,
): void {
  const tokens = releases.flatMap(({ bundle: { agent } }) => {
    const { telegram, whatsapp } = (agent.trigger.type === 'chat' && agent.trigger.channels) || {};
    return [telegram?.botToken, whatsapp?.accessToken].flatMap((name) => name ?? []);
  });
  if (tokens.length === 0) return;
  for (const token of new Set(tokens)) grantSecret(token, functions, targets);
  // A message may answer the question that a run waits on.
  for (const statement of statementsFor(scope, 'resume', targets)) functions.ingress.addToRolePolicy(statement);
}
