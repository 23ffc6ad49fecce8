import { systemClock } from '../clock.ts';
import { lazy } from '../lazy.ts';
import type { Log, Platform, Schedules, Vectors } from '../ports.ts';
import { DynamoTable } from './dynamo-table.ts';
import { SCHEDULER_VARIABLE, VECTORS_VARIABLE, variable } from './environment.ts';

function awsVectors(bucketArn: string | undefined): Vectors | undefined {
  if (!bucketArn) return undefined;
  const vectors = lazy(async () => new (await import('./s3-vectors.ts')).S3Vectors(bucketArn));
  return {
    put: async (index, given) => (await vectors()).put(index, given),
    delete: async (index, ids) => (await vectors()).delete(index, ids),
    nearest: async (index, values, count) => (await vectors()).nearest(index, values, count),
    drop: async (index) => (await vectors()).drop(index),
  };
}

function awsSchedules(settings: string | undefined): Schedules | undefined {
  if (!settings) return undefined;
  const schedules = lazy(async () => {
    const { SchedulerSchedules } = await import('./scheduler-schedules.ts');
    return new SchedulerSchedules(JSON.parse(settings), systemClock);
  });
  return {
    set: async (tick) => (await schedules()).set(tick),
    cancel: async (tick) => (await schedules()).cancel(tick),
  };
}

/** Every invocation reads the table. Each other client loads when it is first called. */
export function awsPlatform(log: Log): Platform {
  const blobs = lazy(async () => new (await import('./s3-blobs.ts')).S3Blobs(variable('STEPWELL_BUCKET')));
  const links = lazy(async () => new (await import('./s3-links.ts')).S3Links(variable('STEPWELL_BUCKET')));
  const keys = lazy(async () => new (await import('./kms-keys.ts')).KmsKeys(variable('STEPWELL_KEY')));
  const mail = lazy(async () => new (await import('./ses-mail.ts')).SesMail());
  const engine = lazy(async () => {
    const { StepFunctionsEngine } = await import('./step-functions-engine.ts');
    return new StepFunctionsEngine(variable('STEPWELL_MACHINE_ARN_PREFIX'));
  });
  const events = lazy(async () => {
    const { EventBridgeEvents } = await import('./event-bridge-events.ts');
    return new EventBridgeEvents(variable('STEPWELL_BUS'));
  });
  return {
    table: new DynamoTable(variable('STEPWELL_TABLE')),
    blobs: {
      put: async (key, bytes) => (await blobs()).put(key, bytes),
      get: async (key) => (await blobs()).get(key),
      deleteFolder: async (folder) => (await blobs()).deleteFolder(folder),
    },
    blobLinks: {
      toGet: async (key, as) => (await links()).toGet(key, as),
      toPut: async (key, size) => (await links()).toPut(key, size),
    },
    vectors: awsVectors(process.env[VECTORS_VARIABLE]),
    schedules: awsSchedules(process.env[SCHEDULER_VARIABLE]),
    engine: {
      start: async (execution, input) => (await engine()).start(execution, input),
      resume: async (token) => (await engine()).resume(token),
      stop: async (execution) => (await engine()).stop(execution),
      status: async (execution) => (await engine()).status(execution),
    },
    mail: { send: async (message) => (await mail()).send(message) },
    events: { publish: async (event) => (await events()).publish(event) },
    keys: {
      seal: async (plaintext, context) => (await keys()).seal(plaintext, context),
      open: async (sealed, context) => (await keys()).open(sealed, context),
    },
    clock: systemClock,
    log,
  };
}
