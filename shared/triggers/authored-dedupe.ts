import type { Agent } from '../definition/agent.ts';
import type { TriggerData } from '../runs/run.ts';
import type { Dedupe } from '../runs/start.ts';
import { Refusal, StepError } from '../values/errors.ts';
import { asText } from '../values/json.ts';

/** The author's key holds whichever way the run was started. */
export async function authoredDedupe({ trigger: { dedupeKey } }: Agent, trigger: TriggerData): Promise<Dedupe[]> {
  if (dedupeKey === undefined) return [];
  const { render } = await import('../values/template.ts');
  try {
    const key = render(dedupeKey, { trigger });
    // Otherwise every delivery that lacks the field would be taken for the first such one.
    if (key === null || key === '') throw new StepError('unresolved_reference', 'It is empty.');
    return [{ key: `authored:${asText(key)}` }];
  } catch (error) {
    if (!(error instanceof StepError)) throw error;
    throw new Refusal('invalid', `The agent's dedupeKey cannot be made from this input. ${error.message}`);
  }
}
