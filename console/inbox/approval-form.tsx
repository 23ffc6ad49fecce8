import { Check, X } from 'lucide-react';
import { type ChangeEvent, type ReactNode, useState } from 'react';
import type { WaitView } from '../../shared/api/views.ts';
import { editText, readEdits } from '../../shared/values/form/edit.ts';
import type { Json, JsonObject } from '../../shared/values/json.ts';
import { isNumeric } from '../../shared/values/numbers.ts';
import { legible, rowsOf } from '../../shared/values/wait-text.ts';
import { Button } from '../ui/button.tsx';
import { type ControlProps, Field } from '../ui/field.tsx';
import { Failure } from '../ui/states.tsx';
import { Comment } from './comment.tsx';
import { Rows } from './looks.tsx';
import { useDecision } from './use-wait.ts';

interface InputProps extends ControlProps {
  old: Json;
  value: string;
  onChange(event: ChangeEvent<HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement>): void;
}

function EditInput({ old, ...input }: InputProps): ReactNode {
  // A browser's own number input would round long numbers, and read a comma by its locale.
  if (isNumeric(old)) return <input {...input} autoComplete="off" />;
  if (typeof old === 'boolean') {
    return (
      <select {...input}>
        <option>true</option>
        <option>false</option>
      </select>
    );
  }
  const rows = Math.min(input.value.split('\n').length + Math.floor(input.value.length / 60), 12);
  const nested = typeof old === 'object' && old !== null;
  return <textarea {...input} rows={rows} className={nested ? 'mono' : undefined} spellCheck={!nested} />;
}

interface FormProps {
  wait: WaitView;
  /** The data shown is out of date. */
  held: boolean;
  comment: string;
  setComment(text: string): void;
}

export function ApprovalForm({ wait, held, comment, setComment }: FormProps): ReactNode {
  const decision = useDecision(wait);
  const [typed, setTyped] = useState(new Map<string, string>());
  const data = wait.data as JsonObject;
  const { changed, faults } = readEdits(data, typed);
  const edits = Object.fromEntries(Object.keys(changed).map((key) => [key, typed.get(key)]));
  const busy = held || decision.isPending;
  // It is no form, so that Enter in an input decides nothing.
  return (
    <div className="stack">
      {wait.editable.length > 0 && (
        <details>
          <summary>Change before approving</summary>
          <div className="stack">
            {wait.quorum > 1 && <p className="soft">After a change, the others are asked again.</p>}
            {wait.editable.map((key) => (
              <Field key={key} label={legible(key)} fault={faults.get(key)}>
                {(control) => (
                  <EditInput
                    {...control}
                    old={data[key] as Json}
                    value={typed.get(key) ?? editText(data[key] as Json)}
                    onChange={({ target }) => setTyped(new Map(typed).set(key, target.value))}
                  />
                )}
              </Field>
            ))}
          </div>
        </details>
      )}
      <Rows label="Your changes" rows={rowsOf(changed)} />
      <Comment value={comment} onChange={setComment} />
      {faults.size > 0 && <p className="fault">To approve, first correct {legible([...faults.keys()].join(', '))}.</p>}
      {!held && <Failure error={decision.error} />}
      <div className="row wait-buttons">
        <Button
          look="primary"
          icon={Check}
          disabled={busy || faults.size > 0}
          onClick={() => decision.mutate({ verb: 'approve', body: { comment, edits } })}
        >
          {Object.keys(changed).length > 0 ? 'Approve with changes' : 'Approve'}
        </Button>
        <Button
          look="danger"
          icon={X}
          disabled={busy}
          onClick={() => decision.mutate({ verb: 'reject', body: { comment } })}
        >
          Reject
        </Button>
      </div>
    </div>
  );
}
