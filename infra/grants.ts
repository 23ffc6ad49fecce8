import { Stack } from 'aws-cdk-lib';
import { PolicyStatement } from 'aws-cdk-lib/aws-iam';
import type { Construct } from 'constructs';
import type { Config } from '../shared/definition/config.ts';
import { type FunctionName, type OptionalFunction, TRANSIT_PREFIX } from '../shared/platform/aws/names.ts';
import type { KeyContext } from '../shared/platform/ports.ts';
import { arnOf } from './arns.ts';
import type { Data } from './data.ts';

export type Grant =
  | 'table'
  | 'blobs'
  | 'deleteBlobs'
  | 'start'
  | 'resume'
  | 'stop'
  | 'status'
  | 'mail'
  | 'events'
  | 'links'
  | 'openSecrets'
  | 'sealSecrets'
  | 'credentials'
  | 'sealCredentials'
  | 'transit'
  | 'sandbox';

/** Any worker may open a wait and mail its links, start or cancel a child, end a run, or move one to a fresh execution. */
const WORKER: Grant[] = ['table', 'blobs', 'deleteBlobs', 'start', 'resume', 'stop', 'mail', 'events', 'links'];

export const GRANTS: Record<FunctionName | OptionalFunction, Grant[]> = {
  flow: WORKER,
  code: [...WORKER, 'sandbox', 'transit'],
  connector: [...WORKER, 'openSecrets', 'credentials'],
  ai: [...WORKER, 'sandbox', 'transit', 'openSecrets', 'credentials'],
  sandbox: [],
  python: [],
  ingress: ['table', 'blobs', 'deleteBlobs', 'start', 'openSecrets', 'sealCredentials'],
  api: ['table', 'blobs', 'deleteBlobs', 'start', 'resume', 'stop', 'mail', 'events', 'links', 'sealSecrets'],
  recovery: [...WORKER, 'status'],
  mail: ['table', 'blobs', 'deleteBlobs', 'start'],
  event: ['table', 'blobs', 'deleteBlobs', 'start'],
  schedule: ['table', 'blobs', 'deleteBlobs', 'start', 'openSecrets', 'credentials'],
  register: ['table', 'blobs', 'deleteBlobs'],
};

/** A transaction needs the actions of its parts, and has none of its own. */
const TABLE_ACTIONS = ['GetItem', 'BatchGetItem', 'Query', 'PutItem', 'DeleteItem', 'ConditionCheckItem'];

export function allow(actions: string[], resources: string[], equals?: Record<string, string>): PolicyStatement {
  return new PolicyStatement({ actions, resources, conditions: equals && { StringEquals: equals } });
}

/** For a function that may open no other secret. */
export function allowSecret({ key }: Data, name: string): PolicyStatement {
  const context = { 'kms:EncryptionContext:purpose': 'secret', 'kms:EncryptionContext:name': name };
  return allow(['kms:Decrypt'], [key.keyArn], context);
}

/** For the `ai` function: nothing unless the stage has a Bedrock connection, and then only in its regions. */
export function bedrockStatements(scope: Construct, { connections = {} }: Config): PolicyStatement[] {
  const projects = Object.values(connections).flatMap((connection) =>
    connection.type === 'bedrock'
      ? Stack.of(scope).formatArn({ service: 'bedrock-mantle', region: connection.region, resource: 'project/*' })
      : [],
  );
  return projects.length > 0 ? [allow(['bedrock-mantle:CreateInference'], [...new Set(projects)])] : [];
}

export interface GrantTargets {
  data: Data;
  prefix: string;
  /** The address that mail comes from. */
  sender: string;
}

export function statementsFor(scope: Construct, grant: Grant, targets: GrantTargets): PolicyStatement[] {
  const { prefix, sender } = targets;
  const { table, bucket, key, bus } = targets.data;
  const executions = [arnOf(scope, 'states', `execution:${prefix}*`)];
  const keyFor = (purpose: KeyContext['purpose'], actions: string[]): PolicyStatement[] => [
    allow(actions, [key.keyArn], { 'kms:EncryptionContext:purpose': purpose }),
  ];
  switch (grant) {
    case 'table':
      return [
        allow(
          TABLE_ACTIONS.map((action) => `dynamodb:${action}`),
          [table.tableArn],
        ),
      ];
    case 'blobs':
      // Without ListBucket, S3 answers 403 for a missing key.
      return [
        allow(['s3:GetObject', 's3:PutObject'], [bucket.arnForObjects('*')]),
        allow(['s3:ListBucket'], [bucket.bucketArn]),
      ];
    case 'deleteBlobs':
      return [allow(['s3:DeleteObject'], [bucket.arnForObjects('*')])];
    case 'transit':
      return [allow(['s3:DeleteObject'], [bucket.arnForObjects(`${TRANSIT_PREFIX}*`)])];
    case 'start':
      return [allow(['states:StartExecution'], [arnOf(scope, 'states', `stateMachine:${prefix}*`)])];
    case 'resume':
      // IAM's reference lists no resource type for this action. The token is the authority.
      return [allow(['states:SendTaskSuccess'], ['*'])];
    case 'stop':
      return [allow(['states:StopExecution'], executions)];
    case 'status':
      return [allow(['states:DescribeExecution'], executions)];
    case 'mail': {
      // SES also checks the identity's default configuration set and, in its sandbox, each recipient's identity.
      const resources = [arnOf(scope, 'ses', 'identity/*'), arnOf(scope, 'ses', 'configuration-set/*')];
      return [allow(['ses:SendRawEmail'], resources, { 'ses:FromAddress': sender })];
    }
    case 'events':
      return [allow(['events:PutEvents'], [bus.eventBusArn])];
    case 'links':
      return keyFor('links', ['kms:GenerateDataKey', 'kms:Decrypt']);
    case 'openSecrets':
      return keyFor('secret', ['kms:Decrypt']);
    case 'sealSecrets':
      return keyFor('secret', ['kms:GenerateDataKey']);
    case 'credentials':
      return keyFor('credential', ['kms:GenerateDataKey', 'kms:Decrypt']);
    case 'sealCredentials':
      return keyFor('credential', ['kms:GenerateDataKey']);
    case 'sandbox':
      return [
        allow(
          ['lambda:InvokeFunction'],
          ['sandbox', 'python'].map((name) => arnOf(scope, 'lambda', `function:${prefix}${name}`)),
        ),
      ];
  }
}
