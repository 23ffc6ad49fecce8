import type { Release } from '../../shared/definition/release.ts';
import { synthesize } from '../aws/assembly.ts';
import { deployAssembly, findCdk } from '../aws/cdk.ts';
import { refuseStaleCheckout } from '../aws/checkout.ts';
import { enterStage, type Target } from '../aws/stage.ts';
import { check, type Finding, findingLines } from '../checks/findings.ts';
import { checkGuest, type GuestTarget, guestTargets } from '../checks/guests.ts';
import { checkSender, checkSending, type DnsRecord, recordLine } from '../checks/mail.ts';
import { checkMailDomain, checkRuleSet, mxRecord } from '../checks/receiving.ts';
import { checkKeys, checkStageSecrets, webhookPath } from '../checks/stage.ts';
import { Client } from '../clients/client.ts';
import { directTransport } from '../clients/direct.ts';
import type { CommonOptions, Result } from '../output.ts';

function webhooksOf(target: Target, url: string, releases: Release[]): Record<string, string> {
  const agents = releases.map(({ bundle }) => bundle.agent).filter(({ trigger }) => trigger.type === 'webhook');
  return Object.fromEntries(agents.map(({ name }) => [name, url + webhookPath(target, name)]));
}

/** The stack is deployed by now, so nothing here fails the command. */
async function nextSteps(
  target: Target,
  releases: Release[],
  guests: GuestTarget[],
  dns: DnsRecord[],
  ruleSet?: string,
): Promise<Finding[]> {
  const client = new Client(directTransport(target));
  const domains = [{ ...target, releases }, ...guests]
    .filter((each) => guests.length === 0 || each.releases.some(({ bundle }) => bundle.agent.trigger.type === 'email'))
    .flatMap(({ config }) => config.mail?.domain ?? []);
  if (ruleSet) dns.push(...domains.map((domain) => mxRecord(target, domain)));
  const findings = await Promise.all([
    check('keys', () => checkKeys(target, client)),
    check('secrets', () => checkStageSecrets(target, client, releases)),
    ...guests.flatMap(checkGuest),
    check('sender', () => checkSender(target, dns)),
    check('sending', () => checkSending(target)),
    ...(ruleSet
      ? [
          check('rule set', () => checkRuleSet(target, ruleSet)),
          ...domains.map((domain) => check('mail domain', () => checkMailDomain(target, domain))),
        ]
      : []),
  ]);
  return findings.flat().filter(({ status }) => status !== 'ok');
}

const section = (title: string, lines: string[]): string[] =>
  lines.length === 0 ? [] : ['', title, ...lines.map((line) => `  ${line}`)];

export async function deploy({
  project,
  stage,
  yes,
}: CommonOptions & { stage: string; yes?: boolean }): Promise<Result> {
  const cdk = findCdk(project);
  const target = await enterStage(project, stage);
  const { outdir, releases } = await synthesize(project, stage);
  await refuseStaleCheckout(target, releases);
  const guests = await guestTargets(project, target);
  for (const guest of guests) await refuseStaleCheckout(guest, guest.releases);
  const { Url: url, DomainTarget: value, MailRuleSet: ruleSet } = await deployAssembly(cdk, outdir, target, yes);
  const webhooks = webhooksOf(target, url, releases);
  for (const guest of guests) {
    for (const [agent, hook] of Object.entries(webhooksOf(guest, url, guest.releases)))
      webhooks[`${guest.config.organization}/${agent}`] = hook;
  }
  const dns: DnsRecord[] = target.domain && value ? [{ name: target.domain.name, type: 'CNAME', value }] : [];
  const next = await nextSteps(target, releases, guests, dns, ruleSet);
  return {
    json: { stage, stack: target.stack, url, webhooks, dns, next },
    lines: [
      `Stage ${stage} is deployed. Its API is at ${url}`,
      ...section('Webhooks:', Object.values(webhooks)),
      ...section('DNS records to create, unless they exist:', dns.map(recordLine)),
      ...section('Next:', [...next.flatMap(findingLines), `Test it with \`stepwell smoke --stage ${stage}\`.`]),
    ],
  };
}
