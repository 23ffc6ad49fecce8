import { MEGABYTES, WORKER_MEGABYTES } from '../../shared/platform/aws/sizes.ts';

export const PRICE_LIST = { region: 'us-east-1', date: '2027-01-02', currency: 'USD' } as const;

const A_MILLION = 1e-6;
const ARM_GB_SECOND = 0.0000133334;

/** On-demand list prices of one unit, with no free tier. docs/cost.md has the same list. */
export const PRICES = {
  transitions: { label: 'State transitions', usd: 25 * A_MILLION },
  invocations: { label: 'Lambda invocations', usd: 0.2 * A_MILLION },
  sandboxInvocations: { label: 'Sandbox invocations', usd: 0.2 * A_MILLION },
  workingGbSeconds: { label: 'GB-seconds at work (estimate)', usd: ARM_GB_SECOND },
  waitingGbSeconds: { label: 'GB-seconds awaiting models and tools (estimate)', usd: ARM_GB_SECOND },
  readUnits: { label: 'DynamoDB read units', usd: 0.125 * A_MILLION },
  writeUnits: { label: 'DynamoDB write units', usd: 0.625 * A_MILLION },
  // Storage at 0.25 a GB, and point-in-time recovery at 0.20.
  tableMbMonths: { label: 'DynamoDB MB-months', usd: 0.45 / 1024 },
  s3Writes: { label: 'S3 PUT and LIST requests', usd: 5 * A_MILLION },
  s3Reads: { label: 'S3 GET requests', usd: 0.4 * A_MILLION },
  s3MbMonths: { label: 'S3 MB-months', usd: 0.023 / 1024 },
  httpRequests: { label: 'API Gateway requests', usd: 1 * A_MILLION },
  events: { label: 'EventBridge events', usd: 1 * A_MILLION },
  mails: { label: 'SES recipients', usd: 100 * A_MILLION },
  keyRequests: { label: 'KMS requests', usd: 3 * A_MILLION },
} as const;

export type Charge = keyof typeof PRICES;
export type Quantities = Record<Charge, number>;

export const CHARGES = Object.keys(PRICES) as Charge[];

export const noQuantities = (): Quantities => Object.fromEntries(CHARGES.map((charge) => [charge, 0])) as Quantities;

export const priceOf = (quantities: Partial<Quantities>): number =>
  CHARGES.reduce((usd, charge) => usd + (quantities[charge] ?? 0) * PRICES[charge].usd, 0);

/** A test run cannot tell how long Lambda would take, so each thing that a function does is given a time. */
export const ASSUMED_MS = {
  invocation: 10,
  tableRead: 5,
  tableWrite: 10,
  otherRequest: 30,
  script: 50,
  modelCall: 3000,
  toolCall: 200,
} as const;

export const GIGABYTES: Record<'worker' | 'javascript' | 'python', number> = {
  worker: WORKER_MEGABYTES / 1024,
  javascript: MEGABYTES.sandbox / 1024,
  python: MEGABYTES.python / 1024,
};
