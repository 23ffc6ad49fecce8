import { type ReactNode, useState } from 'react';
import type { MemberView } from '../../shared/api/routes/members.ts';
import type { KeyView } from '../../shared/api/views.ts';
import { api } from '../api/client.ts';
import { useMe } from '../api/me.ts';
import { usePages } from '../api/queries.ts';
import { Button } from '../ui/button.tsx';
import { Data } from '../ui/data.tsx';
import { Dialog, FormDialog } from '../ui/dialog.tsx';
import { Field } from '../ui/field.tsx';
import { Failure, Notice } from '../ui/states.tsx';
import { AgentOptions } from './agent-options.tsx';

export type MadeKey = KeyView & { key: string };

export function NewKey({ onMade, onClose }: { onMade(made: MadeKey): void; onClose(): void }): ReactNode {
  const members = usePages<MemberView>('/v1/members');
  const [member, setMember] = useState(useMe().email ?? '');
  async function submit(fields: FormData): Promise<void> {
    const limits = Object.fromEntries([...fields].filter(([, value]) => value !== ''));
    onMade(await api<MadeKey>('POST', '/v1/keys', { ...limits, member }));
  }
  return (
    <FormDialog title="New key" verb="Create" submit={submit} onClose={onClose}>
      <Failure error={members.error} retry={members.refetch} />
      <Field label="Member" hint="The key has this member's rights, and acts in their name.">
        {(control) => (
          <select {...control} value={member} onChange={({ target }) => setMember(target.value)}>
            {members.data?.map(({ email, role }) => (
              <option key={email} value={email}>
                {email} ({role})
              </option>
            ))}
          </select>
        )}
      </Field>
      <Field label="Reaches">
        {(control) => (
          <select {...control} name="agent">
            <AgentOptions />
          </select>
        )}
      </Field>
      <Field label="Expires">
        {(control) => (
          <select {...control} name="expiresIn" defaultValue="90d">
            {[7, 30, 90, 365].map((days) => (
              <option key={days} value={`${days}d`}>
                In {days} days
              </option>
            ))}
            <option value="">Never</option>
          </select>
        )}
      </Field>
    </FormDialog>
  );
}

export function ShownOnce({ made, onClose }: { made: MadeKey; onClose(): void }): ReactNode {
  return (
    <Dialog title={`Key for ${made.member}`} onClose={onClose}>
      <Notice tone="warn">Copy it now. It is not shown again.</Notice>
      <Data label="The key" value={made.key} />
      <div className="row end">
        <Button look="primary" onClick={onClose}>
          Done
        </Button>
      </div>
    </Dialog>
  );
}
