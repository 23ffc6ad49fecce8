import { RemovalPolicy } from 'aws-cdk-lib';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import { CfnVectorBucket } from 'aws-cdk-lib/aws-s3vectors';
import type { Construct } from 'constructs';
import type { Registration } from '../functions/support/registration.ts';
import type { Config } from '../shared/definition/config.ts';
import { VECTORS_VARIABLE } from '../shared/platform/aws/environment.ts';
import { assetOf } from './assets.ts';
import type { Data } from './data.ts';
import type { Deployment } from './deployment.ts';
import type { Functions } from './functions.ts';
import { allow, allowSecret } from './grants.ts';

const VECTOR_ACTIONS = {
  ai: ['QueryVectors'],
  connector: ['QueryVectors'],
  api: ['QueryVectors'],
  recovery: ['CreateIndex', 'DeleteIndex', 'PutVectors', 'DeleteVectors'],
};

/** Each base's files travel as one asset, which is uploaded again only if one of them has changed. */
export function createKnowledgeAssets(
  scope: Construct,
  register: IFunction,
  bases: Deployment['knowledge'],
): Registration['knowledge'] {
  return bases.map(({ base, files, bytes }, at) => {
    const asset = assetOf(scope, `Knowledge-${base}`, `knowledge.${scope.node.addr}.${at}.pack`, bytes);
    // A rollback reads the asset before this one.
    if (at === 0) register.addToRolePolicy(allow(['s3:GetObject'], [asset.bucket.arnForObjects('*.pack')]));
    return { base, files, key: asset.s3ObjectKey };
  });
}

/** Only where a base names an embedding model. */
export function addVectors(scope: Construct, configs: Config[], data: Data, functions: Functions): void {
  const used = configs.flatMap(({ knowledge = {}, connections = {} }) =>
    Object.values(knowledge).flatMap((base) => (base?.embedding ? [connections[base.embedding.credentialId]] : [])),
  );
  if (used.length === 0) return;
  const bucket = new CfnVectorBucket(scope, 'Vectors');
  // One that holds an index cannot be deleted.
  bucket.applyRemovalPolicy(RemovalPolicy.RETAIN);
  for (const [name, actions] of Object.entries(VECTOR_ACTIONS)) {
    const lambda = functions[name as keyof typeof VECTOR_ACTIONS];
    lambda.addEnvironment(VECTORS_VARIABLE, bucket.attrVectorBucketArn);
    lambda.addToRolePolicy(
      allow(
        actions.map((action) => `s3vectors:${action}`),
        [`${bucket.attrVectorBucketArn}/index/*`],
      ),
    );
  }
  // These two open no other secret.
  for (const connection of new Set(used)) {
    if (!connection || !('apiKey' in connection) || !connection.apiKey) continue;
    for (const lambda of [functions.api, functions.recovery])
      lambda.addToRolePolicy(allowSecret(data, connection.apiKey.secret));
  }
}
