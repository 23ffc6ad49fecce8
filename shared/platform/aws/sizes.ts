import type { FunctionName, OptionalFunction } from './names.ts';

/** `stepwell cost` prices the four functions that run steps as one. */
export const WORKER_MEGABYTES = 1024;

/** Each function's memory. 1,769 MB buys one whole processor. */
export const MEGABYTES: Record<FunctionName | OptionalFunction, number> = {
  flow: WORKER_MEGABYTES,
  code: WORKER_MEGABYTES,
  connector: WORKER_MEGABYTES,
  ai: WORKER_MEGABYTES,
  sandbox: 1769,
  python: 2048,
  ingress: 1769,
  api: 1024,
  recovery: 512,
  mail: 1024,
  event: 512,
  schedule: 1024,
  register: 1024,
};
