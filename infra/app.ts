import { setFlagsFromString } from 'node:v8';
import { App, CfnOutput, Stack } from 'aws-cdk-lib';
import { InvalidDefinition } from '../shared/definition/fault.ts';
import { stackName } from '../shared/platform/aws/names.ts';
import { Refusal } from '../shared/values/errors.ts';
import { loadDeployment, Stepwell } from './index.ts';

// CDK checks templates with WebAssembly that runs once. Optimizing it takes more time than it saves, and much memory.
setFlagsFromString('--no-wasm-dynamic-tiering --no-wasm-tier-up');

async function synthesize(app: App): Promise<void> {
  const projectDir = app.node.tryGetContext('stepwell:project') ?? '.';
  const deployment = await loadDeployment(projectDir, app.node.tryGetContext('stepwell:stage'));
  const { config, stage, env } = deployment;
  const stack = new Stack(app, stackName(config.organization, stage), {
    env,
    description: `Stepwell for ${config.organization}, stage ${stage}`,
  });
  const { url, functions, alarmTopic, domainTarget, mailRuleSet } = new Stepwell(stack, 'Stepwell', { deployment });
  new CfnOutput(stack, 'Url', { value: url });
  new CfnOutput(stack, 'ApiFunction', { value: functions.api.functionName });
  new CfnOutput(stack, 'AlarmTopic', { value: alarmTopic.topicArn });
  if (domainTarget) new CfnOutput(stack, 'DomainTarget', { value: domainTarget });
  if (mailRuleSet) new CfnOutput(stack, 'MailRuleSet', { value: mailRuleSet });
  app.synth();
}

try {
  // Left to itself, CDK would also write out the half-built stack of a refused project.
  await synthesize(new App({ autoSynth: false }));
} catch (error) {
  if (!(error instanceof Refusal || error instanceof InvalidDefinition)) throw error;
  console.error(error.message);
  process.exitCode = 2;
}
