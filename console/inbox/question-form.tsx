import { type ReactNode, type SyntheticEvent, useState } from 'react';
import type { WaitView } from '../../shared/api/views.ts';
import { FieldRefusal, readAnswer } from '../../shared/values/form/answer.ts';
import type { Field as Asked } from '../../shared/values/form/fields.ts';
import { legible, TEXT_ANSWER } from '../../shared/values/wait-text.ts';
import { Button } from '../ui/button.tsx';
import { type ControlProps, Field } from '../ui/field.tsx';
import { Failure } from '../ui/states.tsx';
import { useDecision } from './use-wait.ts';

function AnswerInput({ field, ...control }: ControlProps & { field: Asked }): ReactNode {
  const { name, type, required, options = ['Yes', 'No'] } = field;
  const input = { ...control, name, required };
  if (type === 'text') return <textarea {...input} rows={2} />;
  // A browser's own number input would round long numbers, and read a comma by its locale.
  if (type === 'number') return <input {...input} autoComplete="off" />;
  if (type === 'date') return <input {...input} type="date" />;
  return (
    <select {...input}>
      <option value="">Choose…</option>
      {options.map(String).map((option) => (
        <option key={option} value={option}>
          {legible(option)}
        </option>
      ))}
    </select>
  );
}

/** The server checks again, by the same reader. */
function faultsIn(fields: Asked[], typed: Record<string, string>): ReadonlyMap<string, string> {
  try {
    readAnswer(fields, typed);
    return new Map();
  } catch (error) {
    if (error instanceof FieldRefusal) return error.faults;
    throw error;
  }
}

export function QuestionForm({ wait }: { wait: WaitView }): ReactNode {
  const decision = useDecision(wait);
  const [faults, setFaults] = useState<ReadonlyMap<string, string>>(new Map());
  const fields = (wait.fields as Asked[] | undefined) ?? [TEXT_ANSWER];
  function send(event: SyntheticEvent<HTMLFormElement>): void {
    event.preventDefault();
    const typed = Object.fromEntries(new FormData(event.currentTarget)) as Record<string, string>;
    const found = faultsIn(fields, typed);
    setFaults(found);
    if (found.size === 0) decision.mutate({ verb: 'answer', body: { answer: wait.fields ? typed : typed.answer } });
  }
  return (
    <form className="stack" onSubmit={send}>
      {fields.map((field) => (
        <Field
          key={field.name}
          label={`${legible(field.label)}${field.required ? '' : ' (optional)'}`}
          fault={faults.get(field.name)}
        >
          {(control) => <AnswerInput {...control} field={field} />}
        </Field>
      ))}
      <Failure
        error={faults.size > 0 ? new Error('Your answer was not sent. Correct what is marked.') : decision.error}
      />
      <div className="row wait-buttons">
        <Button type="submit" look="primary" disabled={decision.isPending}>
          Send answer
        </Button>
      </div>
    </form>
  );
}
