import { type ReactNode, useState } from 'react';
import type { AuthorizationView, ConnectionView } from '../../shared/api/routes/connections.ts';
import { api, path, withQuery } from '../api/client.ts';
import { useMay, useMe } from '../api/me.ts';
import { useAction, usePages } from '../api/queries.ts';
import { Badge, type Tone } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { Time } from '../ui/format.tsx';
import { Empty, Failure } from '../ui/states.tsx';
import { type Column, PagedTable } from '../ui/table.tsx';
import { actionColumn, SectionHead } from './section.tsx';

const LOOKS: Record<ConnectionView['status'], { tone: Tone; children: string }> = {
  configured: { tone: 'plain', children: 'Configured' },
  connected: { tone: 'good', children: 'Connected' },
  not_connected: { tone: 'warn', children: 'Not connected' },
};

const titleOf = ({ name, member }: ConnectionView): string => (member ? `${name} for ${member}` : name);

const COLUMNS: Column<ConnectionView>[] = [
  {
    title: 'Name',
    cell: ({ name, member, status }) => (
      <>
        {name}
        <div className="narrow">
          <p className="soft">{member}</p>
          <Badge {...LOOKS[status]} />
        </div>
      </>
    ),
  },
  { title: 'Type', className: 'roomy', cell: ({ type }) => type },
  { title: 'For', className: 'roomy', cell: ({ member }) => member ?? 'Everyone' },
  { title: 'Status', className: 'roomy', cell: ({ status }) => <Badge {...LOOKS[status]} /> },
  { title: 'Since', className: 'roomy', cell: ({ connectedAt }) => connectedAt && <Time iso={connectedAt} /> },
];

async function leaveToConnect(name: string): Promise<void> {
  location.assign((await api<AuthorizationView>('POST', path`/v1/connections/${name}/authorizations`)).url);
}

function Disconnect({ connection, onClose }: { connection: ConnectionView; onClose(): void }): ReactNode {
  const { name, member } = connection;
  const submit = () => api('DELETE', withQuery(path`/v1/connections/${name}/tokens`, { member }));
  return (
    <FormDialog title={`Disconnect ${titleOf(connection)}?`} verb="Disconnect" danger submit={submit} onClose={onClose}>
      <p>
        Steps that use it fail until it is connected again. The grant stays at the vendor until you revoke it there.
      </p>
    </FormDialog>
  );
}

export function Connections(): ReactNode {
  const { email } = useMe();
  const isOwner = useMay('owner');
  const connect = useAction(leaveToConnect);
  const [leaving, setLeaving] = useState<ConnectionView>();

  function actionOn(row: ConnectionView): ReactNode {
    if (row.status === 'connected') {
      return (
        <Button aria-label={`Disconnect ${titleOf(row)}`} onClick={() => setLeaving(row)}>
          Disconnect
        </Button>
      );
    }
    // Nobody can connect another member's account.
    if (row.status === 'configured' || (row.member ?? email) !== email) return null;
    return (
      <Button look="primary" aria-label={`Connect ${titleOf(row)}`} onClick={() => connect.mutate(row.name)}>
        Connect
      </Button>
    );
  }

  return (
    <>
      <SectionHead
        about={
          isOwner ? (
            <>
              The models and services that agents may use. They are added under <code>connections</code> in
              stepwell.yaml.
            </>
          ) : (
            'Your own accounts, for the runs that you start. Owners look after the shared connections.'
          )
        }
      />
      <Failure error={connect.error} />
      <PagedTable
        label="Connections"
        pages={usePages<ConnectionView>('/v1/connections')}
        columns={[...COLUMNS, actionColumn(actionOn)]}
        keyOf={titleOf}
        empty={<Empty title={isOwner ? 'No connections yet' : 'Nothing here needs an account of yours'} />}
      />
      {leaving && <Disconnect connection={leaving} onClose={() => setLeaving(undefined)} />}
    </>
  );
}
