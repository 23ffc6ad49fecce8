import { Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { SecretView } from '../../shared/api/views.ts';
import { api, path } from '../api/client.ts';
import { useMe } from '../api/me.ts';
import { usePages } from '../api/queries.ts';
import { Button } from '../ui/button.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { Field } from '../ui/field.tsx';
import { Time } from '../ui/format.tsx';
import { Empty, Notice } from '../ui/states.tsx';
import { PagedTable } from '../ui/table.tsx';
import { actionColumn, SectionHead } from './section.tsx';

const AS_TYPED = { autoComplete: 'off', autoCapitalize: 'off', spellCheck: false, required: true } as const;

/** `replaced` is empty for a new one. */
function SetSecret({ replaced, taken, onClose }: { replaced: string; taken: string[]; onClose(): void }): ReactNode {
  const [typed, setTyped] = useState(replaced);
  const name = typed.trim();
  // A paste often ends in a line break, which is no part of the secret.
  const submit = (fields: FormData) =>
    api('PUT', path`/v1/secrets/${name}`, { value: String(fields.get('value')).replace(/\r?\n$/, '') });
  return (
    <FormDialog title={replaced ? `Replace ${replaced}` : 'New secret'} verb="Save" submit={submit} onClose={onClose}>
      {!replaced && (
        <Field label="Name" hint="Letters, digits and _, such as ERP_TOKEN.">
          {(control) => (
            <input {...control} {...AS_TYPED} value={typed} onChange={({ target }) => setTyped(target.value)} />
          )}
        </Field>
      )}
      {!replaced && taken.includes(name) && (
        <Notice tone="warn">{name} is already set. Saving replaces its value.</Notice>
      )}
      <Field label="Value" hint="Nobody can read it back.">
        {(control) => <textarea {...control} {...AS_TYPED} name="value" className="mono" rows={4} />}
      </Field>
    </FormDialog>
  );
}

export function Secrets(): ReactNode {
  const { editable } = useMe();
  const secrets = usePages<SecretView>('/v1/secrets');
  const [replaced, setReplaced] = useState<string>();
  return (
    <>
      <SectionHead
        about={
          <>
            What <code>{'{ secret: NAME }'}</code> stands for. A value is stored encrypted, and is never shown again.
            {editable && ' Those from .env or the environment are not listed.'}
          </>
        }
      >
        <Button look="primary" icon={Plus} onClick={() => setReplaced('')}>
          New secret
        </Button>
      </SectionHead>
      <PagedTable
        label="Secrets"
        pages={secrets}
        keyOf={({ name }) => name}
        empty={<Empty title="No secrets yet" />}
        columns={[
          { title: 'Name', cell: ({ name }) => <code>{name}</code> },
          { title: 'Last set', cell: ({ updatedAt }) => <Time iso={updatedAt} /> },
          actionColumn<SecretView>(({ name }) => (
            <Button aria-label={`Replace ${name}`} onClick={() => setReplaced(name)}>
              Replace
            </Button>
          )),
        ]}
      />
      {replaced !== undefined && (
        <SetSecret
          replaced={replaced}
          taken={secrets.data?.map(({ name }) => name) ?? []}
          onClose={() => setReplaced(undefined)}
        />
      )}
    </>
  );
}
