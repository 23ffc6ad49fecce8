import { Annotations } from 'aws-cdk-lib';
import type { HttpApi } from 'aws-cdk-lib/aws-apigatewayv2';
import type { Topic } from 'aws-cdk-lib/aws-sns';
import { Construct } from 'constructs';
import { senderOf } from '../shared/channels/sender.ts';
import { usesPython } from '../shared/definition/release.ts';
import { namePrefix } from '../shared/platform/aws/names.ts';
import { alertRecipients } from '../shared/workspace/members.ts';
import { createAlarms, createAlarmTopic } from './alarms.ts';
import { createDashboard } from './dashboard.ts';
import { createData, type Data } from './data.ts';
import { createDeadLetters } from './dead-letters.ts';
import type { Deployment } from './deployment.ts';
import { addEventRules } from './event-rules.ts';
import { createFunctions, type Functions } from './functions.ts';
import { addGuests, distinctReleases } from './guests.ts';
import { addRoutes, createHttpApi } from './http-api.ts';
import { addVectors, createKnowledgeAssets } from './knowledge.ts';
import { createMachines } from './machines.ts';
import { receiveMail } from './mail.ts';
import { grantApprovalMessages, grantMessengers } from './messengers.ts';
import { createPython } from './python.ts';
import { addRecoveryRules } from './recovery.ts';
import { createRegistration } from './registration.ts';
import { addSchedules } from './schedules.ts';

export interface StepwellProps {
  /** What `await loadDeployment(projectDir, stage)` gives. */
  deployment: Deployment;
}

/** One stage of a project. Its id and place in the stack must stay the same once it is deployed. */
export class Stepwell extends Construct {
  readonly data: Data;
  readonly httpApi: HttpApi;
  readonly functions: Functions;
  /** Where senders, approvers and clients reach it. */
  readonly url: string;
  /** What the DNS record of the stage's domain must point at, if it has one. */
  readonly domainTarget: string | undefined;
  readonly alarmTopic: Topic;
  /** The SES receipt rule set that must be active, if the stage receives mail. */
  readonly mailRuleSet: string | undefined;

  constructor(scope: Construct, id: string, { deployment }: StepwellProps) {
    super(scope, id);
    const { config, stage, guests } = deployment;
    const releases = distinctReleases([deployment, ...guests]);
    const prefix = namePrefix(config.organization, stage);
    const deadLetters = createDeadLetters(this);
    const http = createHttpApi(this, prefix, deployment);
    this.data = createData(this, prefix, http.url);
    this.httpApi = http.api;
    this.url = http.url;
    this.domainTarget = http.domainName?.regionalDomainName;
    const functionProps = {
      config,
      data: this.data,
      prefix,
      publicUrl: this.url,
      sender: senderOf(config),
      deadLetterQueue: deadLetters.failed,
    };
    this.functions = createFunctions(this, functionProps);
    this.functions.api.addEnvironment('STEPWELL_ORGANIZATION', config.organization);
    if (releases.some(({ bundle }) => usesPython(bundle))) createPython(this, functionProps);
    this.mailRuleSet = receiveMail(this, [deployment, ...guests], functionProps);
    grantMessengers(this, releases, this.functions, functionProps);
    for (const each of [deployment, ...guests]) grantApprovalMessages(each.config, this.functions, functionProps);
    addVectors(this, [config, ...guests.map((guest) => guest.config)], this.data, this.functions);
    const knowledge = createKnowledgeAssets(this, this.functions.register, deployment.knowledge);
    const registration = {
      config,
      releases: deployment.releases,
      knowledge,
      ...addGuests(this, guests, this.functions),
    };
    addRoutes(this.httpApi, this.functions);
    addSchedules(this, prefix, this.functions, deadLetters.undelivered);
    addEventRules(this, [deployment, ...guests], functionProps, deadLetters.undelivered);
    const sweep = addRecoveryRules(this, prefix, this.functions.recovery, deadLetters.undelivered);
    const watched = { prefix, httpApi: this.httpApi, functions: this.functions, deadLetters, sweep };
    this.alarmTopic = createAlarmTopic(this, alertRecipients(config));
    createDashboard(this, watched, createAlarms(this, watched, this.alarmTopic));
    createMachines(this, prefix, releases);
    // A release goes live last: its machine exists, the functions have this deploy's code, and nothing here can still
    // fail and roll the machine back.
    const rest = this.node.children;
    createRegistration(this, this.functions.register, registration).node.addDependency(...rest);
    this.#warn(deployment);
  }

  #warn({ config, guests, unreleased: own }: Deployment): void {
    const unreleased = [
      ...own,
      ...guests.flatMap((guest) => guest.unreleased.map((name) => `${name} of ${guest.config.organization}`)),
    ];
    const annotations = Annotations.of(this);
    if (unreleased.length > 0) {
      const message = `Not deployed, for want of a release: ${unreleased.join(', ')}. Run \`stepwell release AGENT\`.`;
      annotations.addWarningV2('stepwell:unreleased', message);
    }
    if (!config.mail?.from && !config.mail?.domain) {
      const message =
        'No approval can be mailed. Set `mail.from` in stepwell.yaml to an address that SES has verified.';
      annotations.addWarningV2('stepwell:sender', message);
    }
  }
}
