import { type ReactNode, useId, useState } from 'react';
import type { WaitView } from '../../shared/api/views.ts';
import { messageOf } from '../../shared/values/errors.ts';
import { type Json, parseUntrustedJson } from '../../shared/values/json.ts';
import { Button } from '../ui/button.tsx';
import { Field } from '../ui/field.tsx';
import { Failure } from '../ui/states.tsx';
import { Comment } from './comment.tsx';
import { useDecision } from './use-wait.ts';

const CHOICES = [
  {
    decision: 'happened',
    label: 'It happened',
    means: 'The destination has it. The run goes on, and nothing is sent again.',
    verb: 'Mark as done',
  },
  {
    decision: 'resend',
    label: 'Send it again',
    means:
      'The destination does not have it. The same request is sent again, which repeats the write if it did arrive.',
    verb: 'Send again',
  },
  {
    decision: 'fail',
    label: 'Fail the step',
    means: 'Nothing more is sent, and nothing is undone. The step ends in an error.',
    verb: 'Fail the step',
  },
] as const;

function readResult(text: string): { result?: Json; fault?: string } {
  try {
    return text.trim() === '' ? {} : { result: parseUntrustedJson(text) };
  } catch (error) {
    return { fault: messageOf(error) };
  }
}

/** Nothing is chosen at first, and choosing sends nothing. */
export function ResolveForm({ wait }: { wait: WaitView }): ReactNode {
  const action = useDecision(wait);
  const group = useId();
  const [chosen, setChosen] = useState<(typeof CHOICES)[number]>();
  const [comment, setComment] = useState('');
  const [typed, setTyped] = useState('');
  const happened = chosen?.decision === 'happened';
  const { result, fault } = readResult(happened ? typed : '');
  return (
    <div className="stack">
      <fieldset className="stack wait-choices">
        <legend>Look at the destination first. What became of it?</legend>
        {CHOICES.map((choice) => (
          <label key={choice.decision}>
            <input type="radio" name={group} checked={choice === chosen} onChange={() => setChosen(choice)} />
            <strong>{choice.label}</strong>
            <span className="soft">{choice.means}</span>
          </label>
        ))}
      </fieldset>
      {happened && (
        <Field
          label="What the destination answered, as JSON (optional)"
          hint="Later steps read it as this write's result."
          fault={fault}
        >
          {(control) => (
            <textarea
              {...control}
              className="mono"
              rows={3}
              spellCheck={false}
              value={typed}
              onChange={({ target }) => setTyped(target.value)}
            />
          )}
        </Field>
      )}
      <Comment value={comment} onChange={setComment} />
      <Failure error={action.error} />
      <div className="row wait-buttons">
        <Button
          look={chosen?.decision === 'fail' ? 'danger' : 'primary'}
          disabled={!chosen || fault !== undefined || action.isPending}
          onClick={() => action.mutate({ verb: 'resolve', body: { decision: chosen?.decision, result, comment } })}
        >
          {chosen?.verb ?? 'Resolve'}
        </Button>
      </div>
    </div>
  );
}
