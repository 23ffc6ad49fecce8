import { Refusal, StepError } from '../values/errors.ts';
import type { Json } from '../values/json.ts';
import { holds, type Rule } from '../values/rules.ts';
import { renderIfPresent } from '../values/template.ts';
import type { Opened } from './webhook-senders.ts';

/** A field that is missing counts as null, since one address gets events of many shapes. */
export async function passes(filter: Rule, delivery: Opened): Promise<boolean> {
  const find = (setting: Json) => renderIfPresent(setting, { trigger: { type: 'webhook', actor: null, ...delivery } });
  try {
    return await holds(filter, { render: (setting) => find(setting) ?? null, renderIfPresent: find });
  } catch (error) {
    if (!(error instanceof StepError)) throw error;
    throw new Refusal('invalid', `The agent's filter cannot be tested on this input. ${error.message}`);
  }
}
