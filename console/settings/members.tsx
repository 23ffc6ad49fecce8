import type { ReactNode } from 'react';
import type { MemberView } from '../../shared/api/routes/members.ts';
import type { Role } from '../../shared/values/members.ts';
import { useMe } from '../api/me.ts';
import { usePages } from '../api/queries.ts';
import { Badge } from '../ui/badge.tsx';
import { PagedTable } from '../ui/table.tsx';
import { SectionHead } from './section.tsx';

const RIGHTS: Record<Role, string> = {
  viewer: 'Read agents and runs',
  operator: 'Read; start, cancel and retry runs; resolve unknown writes',
  builder: 'Operate; edit, release, roll back and pause agents',
  owner: 'Build; manage keys, connections and secrets; read the audit log',
};

export function Members(): ReactNode {
  const me = useMe();
  return (
    <>
      <SectionHead
        about={
          <>
            Members live under <code>members</code> in stepwell.yaml: change them there, and{' '}
            {me.editable ? 'save' : 'deploy'}. Whoever a request names may approve it, whatever their role.
          </>
        }
      />
      <PagedTable
        label="Members"
        pages={usePages<MemberView>('/v1/members')}
        keyOf={({ email }) => email}
        empty={null}
        columns={[
          {
            title: 'Address',
            cell: ({ email }) => (
              <>
                {email} {email === me.email && <Badge>You</Badge>}
              </>
            ),
          },
          { title: 'Role', cell: ({ role }) => <span className="whole">{role}</span> },
          { title: 'May', className: 'roomy', cell: ({ role }) => <span className="soft">{RIGHTS[role]}</span> },
        ]}
      />
    </>
  );
}
