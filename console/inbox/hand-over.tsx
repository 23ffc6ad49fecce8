import { Forward } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api, path } from '../api/client.ts';
import { useMe } from '../api/me.ts';
import { Button } from '../ui/button.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { Field } from '../ui/field.tsx';

/** `places` are those that this member may give away. */
export function HandOver({ id, places }: { id: string; places: string[] }): ReactNode {
  const { email } = useMe();
  const [open, setOpen] = useState(false);
  if (places.length === 0) return null;
  return (
    <>
      <Button look="quiet" className="end" icon={Forward} onClick={() => setOpen(true)}>
        Hand over
      </Button>
      {open && (
        <FormDialog
          title="Hand this to someone else"
          verb="Hand over"
          onClose={() => setOpen(false)}
          submit={(fields) => api('POST', path`/v1/waits/${id}/reassign`, Object.fromEntries(fields))}
        >
          <Field label="In place of" hint="They can then no longer decide it, and their emailed link stops working.">
            {(control) => (
              <select {...control} name="from" defaultValue={places.find((place) => place === email)}>
                {places.map((place) => (
                  <option key={place}>{place}</option>
                ))}
              </select>
            )}
          </Field>
          <Field label="Ask this member" hint="Their email address. They are sent a link.">
            {(control) => <input {...control} name="to" type="email" required autoComplete="off" />}
          </Field>
        </FormDialog>
      )}
    </>
  );
}
