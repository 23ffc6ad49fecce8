import { Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { KeyView } from '../../shared/api/views.ts';
import { keyStatus } from '../../shared/values/key-status.ts';
import { api, path } from '../api/client.ts';
import { usePages } from '../api/queries.ts';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { Time } from '../ui/format.tsx';
import { Empty } from '../ui/states.tsx';
import { type Column, PagedTable } from '../ui/table.tsx';
import { type MadeKey, NewKey, ShownOnce } from './new-key.tsx';
import { actionColumn, SectionHead } from './section.tsx';

const COLUMNS: Column<KeyView>[] = [
  {
    title: 'Member',
    cell: ({ member, id }) => (
      <>
        {member}
        <p className="soft mono narrow">{id}</p>
      </>
    ),
  },
  { title: 'Id', className: 'roomy', cell: ({ id }) => <code>{id}</code> },
  { title: 'Reaches', className: 'roomy', cell: ({ agent }) => agent ?? 'All agents' },
  { title: 'Created', className: 'roomy', cell: ({ createdAt }) => <Time iso={createdAt} /> },
  { title: 'Expires', className: 'roomy', cell: ({ expiresAt }) => (expiresAt ? <Time iso={expiresAt} /> : 'Never') },
  {
    title: 'Status',
    cell: (key) => <Badge tone={keyStatus(key) === 'Active' ? 'good' : 'plain'}>{keyStatus(key)}</Badge>,
  },
];

export function Keys(): ReactNode {
  const [making, setMaking] = useState(false);
  const [made, setMade] = useState<MadeKey>();
  const [revoking, setRevoking] = useState<KeyView>();
  const revoke = (key: KeyView): ReactNode =>
    keyStatus(key) === 'Active' && (
      <Button aria-label={`Revoke ${key.id}`} onClick={() => setRevoking(key)}>
        Revoke
      </Button>
    );
  return (
    <>
      <SectionHead about="A key lets a program use the API with one member's rights.">
        <Button look="primary" icon={Plus} onClick={() => setMaking(true)}>
          New key
        </Button>
      </SectionHead>
      <PagedTable
        label="Keys"
        pages={usePages<KeyView>('/v1/keys')}
        columns={[...COLUMNS, actionColumn(revoke)]}
        keyOf={({ id }) => id}
        empty={<Empty title="No keys yet" />}
      />
      {making && <NewKey onMade={setMade} onClose={() => setMaking(false)} />}
      {made && !making && <ShownOnce made={made} onClose={() => setMade(undefined)} />}
      {revoking && (
        <FormDialog
          title="Revoke this key?"
          verb="Revoke"
          danger
          submit={() => api('DELETE', path`/v1/keys/${revoking.id}`)}
          onClose={() => setRevoking(undefined)}
        >
          <p>
            Whatever uses <code>{revoking.id}</code>, of {revoking.member}, is refused from now on. This cannot be
            undone.
          </p>
        </FormDialog>
      )}
    </>
  );
}
