/** What the stack tells its functions. */
export type Variable =
  | 'STEPWELL_TABLE'
  | 'STEPWELL_BUCKET'
  | 'STEPWELL_KEY'
  | 'STEPWELL_BUS'
  | 'STEPWELL_MACHINE_ARN_PREFIX'
  | 'STEPWELL_PUBLIC_URL'
  | 'STEPWELL_SANDBOX';

/** The vector bucket's ARN. Set only on a stage that has one, for the functions that use it. */
export const VECTORS_VARIABLE = 'STEPWELL_VECTORS';

/** For the mail function of a stage with several organizations: `[domain, organization]` pairs, as JSON. */
export const GUEST_DOMAINS_VARIABLE = 'STEPWELL_GUEST_DOMAINS';

/** `SchedulerSettings` as JSON, for the functions that set timers. */
export const SCHEDULER_VARIABLE = 'STEPWELL_SCHEDULER';

export interface SchedulerSettings {
  group: string;
  functionArn: string;
  roleArn: string;
  deadLetterArn: string;
}

/** Only `mail` and `api` are told the first organization: a mail address does not name it, nor does `/console`. */
export function variable(name: Variable | 'STEPWELL_ORGANIZATION'): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set. The Stepwell construct sets it: deploy the stack again.`);
  return value;
}
