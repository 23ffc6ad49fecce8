import { CustomResource, Duration, Stack } from 'aws-cdk-lib';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import type { Construct } from 'constructs';
import type { Registration, RegistrationAsset } from '../functions/support/registration.ts';
import { stringifyJson } from '../shared/values/json.ts';
import { assetOf } from './assets.ts';
import { allow } from './grants.ts';

function inOrder({ config, releases, knowledge, guests }: Registration): Registration {
  const rising = releases.toSorted((one, other) => Number(one.version) - Number(other.version));
  return { config, releases: rising, knowledge, ...(guests && { guests: guests.map(inOrder) }) };
}

/** Stores the stage's settings and releases at deploy. They travel as an asset, since a template has no room for them. */
export function createRegistration(scope: Construct, register: IFunction, content: Registration): CustomResource {
  const asset = assetOf(scope, 'Releases', `registration.${scope.node.addr}.json`, stringifyJson(inOrder(content)));
  // A rollback reads the asset before this one, so the grant cannot name a single key.
  register.addToRolePolicy(allow(['s3:GetObject'], [asset.bucket.arnForObjects('*.json')]));
  // Its stack's status tells a rollback from a deploy.
  register.addToRolePolicy(allow(['cloudformation:DescribeStacks'], [Stack.of(scope).stackId]));
  const properties: RegistrationAsset = { Bucket: asset.s3BucketName, Key: asset.s3ObjectKey };
  return new CustomResource(scope, 'Registration', {
    resourceType: 'Custom::StepwellRegistration',
    serviceToken: register.functionArn,
    serviceTimeout: Duration.minutes(15),
    properties,
  });
}
