import { PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { GetScheduleCommand, ListSchedulesCommand, SchedulerClient } from '@aws-sdk/client-scheduler';
import { sesEvent } from '../../support/mail.ts';
import { call } from './lambda.ts';
import { permittedFunction } from './resources.ts';

/** Does what the stack's receipt rule tells SES to. */
export async function receiveMail(deployed, Body, to) {
  const { account, stack } = deployed;
  const id = crypto.randomUUID();
  const [{ RuleSetName, Rule }] = stack.all('AWS::SES::ReceiptRule');
  const [{ S3Action }, { LambdaAction }] = Rule.Actions;
  const put = new PutObjectCommand({ Bucket: S3Action.BucketName, Key: S3Action.ObjectKeyPrefix + id, Body });
  await new S3Client(account.client).send(put);
  const rule = account.arn('ses', `receipt-rule-set/${RuleSetName}:receipt-rule/${Rule.Name}`);
  const target = permittedFunction(deployed, LambdaAction.FunctionArn, 'ses.amazonaws.com', (arn) => arn === rule);
  await call(target, sesEvent(id, { recipients: [to] }));
}

/** Does now what the agent's latest timer tells EventBridge Scheduler to. */
export async function fireNextTick({ account }, agent) {
  const scheduler = new SchedulerClient(account.client);
  const { Schedules } = await scheduler.send(new ListSchedulesCommand({}));
  const timers = await Promise.all(Schedules.map((one) => scheduler.send(new GetScheduleCommand(one))));
  const [{ tick, arn }] = timers
    .map(({ Target }) => ({ tick: JSON.parse(Target.Input), arn: Target.Arn }))
    .filter(({ tick }) => tick.agent === agent)
    .sort((a, b) => b.tick.at - a.tick.at);
  await call(account.functions.get(arn.split(':').at(-1)), tick);
}
