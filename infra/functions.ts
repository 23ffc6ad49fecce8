import { join } from 'node:path';
import { Duration, Validations } from 'aws-cdk-lib';
import { PolicyDocument, Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { Architecture, Code, Function as Lambda, Runtime } from 'aws-cdk-lib/aws-lambda';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import { WORKER_TIMEOUT_SECONDS } from '../shared/compiler/position.ts';
import type { Config } from '../shared/definition/config.ts';
import type { Variable } from '../shared/platform/aws/environment.ts';
import { FUNCTIONS, type FunctionName, type OptionalFunction } from '../shared/platform/aws/names.ts';
import { MEGABYTES } from '../shared/platform/aws/sizes.ts';
import { packageRoot } from '../shared/platform/package-root.ts';
import { SCRIPT_TIMEOUT_MS } from '../shared/sandbox/sandbox.ts';
import { arnOf } from './arns.ts';
import { allow, bedrockStatements, GRANTS, type GrantTargets, statementsFor } from './grants.ts';
import { createLogGroup } from './logs.ts';

export type Functions = Record<FunctionName, Lambda>;

/** API Gateway gives up after 30. */
const HTTP_SECONDS = 29;

const TIMEOUT_SECONDS: Record<FunctionName | OptionalFunction, number> = {
  flow: WORKER_TIMEOUT_SECONDS,
  code: WORKER_TIMEOUT_SECONDS,
  connector: WORKER_TIMEOUT_SECONDS,
  ai: WORKER_TIMEOUT_SECONDS,
  sandbox: SCRIPT_TIMEOUT_MS / 1000 + 30,
  python: SCRIPT_TIMEOUT_MS / 1000 + 45,
  ingress: HTTP_SECONDS,
  api: HTTP_SECONDS,
  recovery: 120,
  mail: 120,
  event: 60,
  schedule: 120,
  register: 600,
};

/** EventBridge, CloudFormation and SES invoke these without waiting for the result. */
const ASYNCHRONOUS: (FunctionName | OptionalFunction)[] = ['recovery', 'register', 'schedule', 'event', 'mail'];

export interface FunctionProps extends GrantTargets {
  config: Config;
  publicUrl: string;
  deadLetterQueue: IQueue;
}

/** Names the stage in its log lines, and is the one dimension of its metrics. */
export const serviceName = (prefix: string): string => prefix.slice(0, -1);

function variables(scope: Construct, { data, prefix, publicUrl }: FunctionProps): Record<Variable, string> {
  return {
    STEPWELL_TABLE: data.table.tableName,
    STEPWELL_BUCKET: data.bucket.bucketName,
    STEPWELL_KEY: data.key.keyArn,
    STEPWELL_BUS: data.bus.eventBusName,
    STEPWELL_MACHINE_ARN_PREFIX: arnOf(scope, 'states', `stateMachine:${prefix}`),
    STEPWELL_PUBLIC_URL: publicUrl,
    STEPWELL_SANDBOX: `${prefix}sandbox`,
  };
}

export function createFunction(
  parent: Construct,
  name: FunctionName | OptionalFunction,
  props: FunctionProps,
  code: Code = Code.fromAsset(join(packageRoot(), 'dist', 'functions', name)),
): Lambda {
  const scope = new Construct(parent, name);
  const logGroup = createLogGroup(scope, 'Logs');
  const statements = [
    allow(['logs:CreateLogStream', 'logs:PutLogEvents'], [logGroup.logGroupArn]),
    ...GRANTS[name].flatMap((grant) => statementsFor(scope, grant, props)),
    ...(name === 'ai' ? bedrockStatements(scope, props.config) : []),
  ];
  const role = new Role(scope, 'Role', {
    assumedBy: new ServicePrincipal('lambda.amazonaws.com'),
    inlinePolicies: { grants: new PolicyDocument({ statements }) },
  });
  Validations.of(role).acknowledge({
    id: 'AwsSolutions-IAM5',
    reason:
      "No action is a wildcard. Resources are patterns for what is named later: objects, the stage's machines, executions and schedules, Bedrock projects, and SES identities, where the sender is fixed. SendTaskSuccess takes no resource.",
  });
  const lambda = new Lambda(scope, 'Function', {
    // Retained machines call it by this name.
    functionName: props.prefix + name,
    runtime: Runtime.NODEJS_24_X,
    architecture: Architecture.ARM_64,
    code,
    handler: 'index.handler',
    memorySize: MEGABYTES[name],
    timeout: Duration.seconds(TIMEOUT_SECONDS[name]),
    environment: {
      POWERTOOLS_SERVICE_NAME: serviceName(props.prefix),
      ...(name === 'sandbox' || name === 'python' ? {} : variables(scope, props)),
    },
    role,
    logGroup,
    deadLetterQueue: ASYNCHRONOUS.includes(name) ? props.deadLetterQueue : undefined,
  });
  Validations.of(lambda).acknowledge({
    id: 'AwsSolutions-L1',
    reason: 'The bundles are built for Node 24 and tested on it. A newer runtime comes with a new version of Stepwell.',
  });
  return lambda;
}

export function createFunctions(scope: Construct, props: FunctionProps): Functions {
  return Object.fromEntries(FUNCTIONS.map((name) => [name, createFunction(scope, name, props)])) as Functions;
}
