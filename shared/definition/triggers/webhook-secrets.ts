import type { Verify } from './webhook.ts';

/** Apart from the schema, so that answering a sender loads no zod. */
export const secretNamesOf = (settings: Verify): string[] => ('secret' in settings ? [settings.secret].flat() : []);
