import { randomBytes } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import * as dynamo from '@aws-sdk/client-dynamodb';
import { DecryptCommand, GenerateDataKeyCommand, InvalidCiphertextException, KMSClient } from '@aws-sdk/client-kms';
import {
  DeleteObjectsCommand,
  GetObjectCommand,
  ListObjectsV2Command,
  NoSuchKey,
  PutObjectCommand,
  S3Client,
} from '@aws-sdk/client-s3';
import { mockClient } from 'aws-sdk-client-mock';

export function mockKms() {
  const issued = new Map();
  const kms = mockClient(KMSClient);
  kms.on(GenerateDataKeyCommand).callsFake(({ EncryptionContext }) => {
    const [Plaintext, CiphertextBlob] = [randomBytes(32), randomBytes(64)];
    issued.set(CiphertextBlob.toString('hex'), { Plaintext, EncryptionContext });
    return { Plaintext, CiphertextBlob };
  });
  kms.on(DecryptCommand).callsFake(({ CiphertextBlob, EncryptionContext }) => {
    const key = issued.get(CiphertextBlob.toString('hex'));
    if (isDeepStrictEqual(key?.EncryptionContext, EncryptionContext)) return { Plaintext: key.Plaintext };
    throw new InvalidCiphertextException({ message: 'Wrong context', $metadata: {} });
  });
  return kms;
}

/** Gives the objects, by bucket and key. */
export function mockS3() {
  const objects = new Map();
  const s3 = mockClient(S3Client);
  s3.on(PutObjectCommand).callsFake(({ Bucket, Key, Body }) => void objects.set(`${Bucket}/${Key}`, Body));
  s3.on(GetObjectCommand).callsFake(({ Bucket, Key }) => {
    const bytes = objects.get(`${Bucket}/${Key}`);
    if (!bytes) throw new NoSuchKey({ message: 'No such key', $metadata: {} });
    return { Body: { transformToByteArray: async () => bytes } };
  });
  s3.on(ListObjectsV2Command).callsFake(({ Bucket, Prefix }) => {
    const found = [...objects.keys()].filter((key) => key.startsWith(`${Bucket}/${Prefix}`));
    return { Contents: found.map((key) => ({ Key: key.slice(Bucket.length + 1) })) };
  });
  s3.on(DeleteObjectsCommand).callsFake(({ Bucket, Delete }) => {
    for (const { Key } of Delete.Objects) objects.delete(`${Bucket}/${Key}`);
    return {};
  });
  return objects;
}

/** A table that keeps its conditions, order and pages. */
export function mockDynamo() {
  const items = new Map();
  const idOf = ({ pk, sk }) => `${pk.S}\n${sk.S}`;
  const holds = ({ Item, Key, ConditionExpression, ExpressionAttributeValues }) =>
    !ConditionExpression || items.get(idOf(Item ?? Key))?.rev.N === ExpressionAttributeValues?.[':rev'].N;
  const apply = ({ Put, Delete }) =>
    Put ? items.set(idOf(Put.Item), Put.Item) : Delete && items.delete(idOf(Delete.Key));
  const fault = { message: 'The conditional request failed', $metadata: {} };
  const alone = (kind) => (input) => {
    if (!holds(input)) throw new dynamo.ConditionalCheckFailedException(fault);
    apply({ [kind]: input });
  };
  const client = mockClient(dynamo.DynamoDBClient);
  client.on(dynamo.GetItemCommand).callsFake(({ Key }) => ({ Item: items.get(idOf(Key)) }));
  client.on(dynamo.PutItemCommand).callsFake(alone('Put'));
  client.on(dynamo.DeleteItemCommand).callsFake(alone('Delete'));
  client.on(dynamo.BatchGetItemCommand).callsFake(({ RequestItems }) => {
    const [[name, { Keys }]] = Object.entries(RequestItems);
    return { Responses: { [name]: Keys.flatMap((key) => items.get(idOf(key)) ?? []) } };
  });
  client.on(dynamo.TransactWriteItemsCommand).callsFake(({ TransactItems }) => {
    const actions = TransactItems.flatMap(Object.values);
    const targets = new Set(actions.map(({ Item, Key }) => idOf(Item ?? Key)));
    if (actions.length > 100 || targets.size < actions.length) throw new Error('ValidationException');
    const CancellationReasons = actions.map((action) => ({ Code: holds(action) ? 'None' : 'ConditionalCheckFailed' }));
    if (!actions.every(holds)) throw new dynamo.TransactionCanceledException({ ...fault, CancellationReasons });
    TransactItems.forEach(apply);
  });
  client.on(dynamo.QueryCommand).callsFake((query) => {
    const { ExpressionAttributeValues: values, ExclusiveStartKey: start, ScanIndexForward: forward, Limit } = query;
    const ids = [...items.keys()]
      .filter((id) => id.startsWith(`${values[':pk'].S}\n${values[':prefix']?.S ?? ''}`))
      .sort();
    const past = (id) => !start || (forward ? id > idOf(start) : id < idOf(start));
    const Items = (forward ? ids : ids.reverse())
      .filter(past)
      .slice(0, Limit)
      .map((id) => items.get(id));
    return { Items, LastEvaluatedKey: Items.length === Limit ? Items.at(-1) : undefined };
  });
}
