import type { ReactNode } from 'react';
import type { AuditView } from '../../shared/api/routes/audit.ts';
import type { AuditKind } from '../../shared/workspace/audit.ts';
import { withQuery } from '../api/client.ts';
import { usePages } from '../api/queries.ts';
import { Time } from '../ui/format.tsx';
import { Empty } from '../ui/states.tsx';
import { type Column, PagedTable } from '../ui/table.tsx';
import { SectionHead, useFilter } from './section.tsx';

const KINDS: Record<AuditKind, string> = {
  draft: 'Drafts',
  release: 'Releases',
  decision: 'Decisions',
  key: 'Keys',
  secret: 'Secrets',
  connection: 'Connections',
  member: 'Members',
  run: 'Runs',
};

const WAYS: Record<AuditView['via'], string> = {
  api: 'by the API',
  console: 'in the console',
  link: 'by a link',
  host: "with the host's own access",
  deploy: 'from its files',
};

const howOf = ({ via, keyId }: AuditView): string => (keyId ? `with the key ${keyId}` : WAYS[via]);

const detailsOf = ({ details }: AuditView): string =>
  Object.entries(details)
    .flatMap(([name, value]) => (value === null ? [] : `${name}: ${value}`))
    .join(' · ');

const COLUMNS: Column<AuditView>[] = [
  { title: 'When', className: 'roomy', cell: ({ at }) => <Time iso={at} /> },
  {
    title: 'What',
    cell: (entry) => (
      <>
        <code>{entry.action}</code> {entry.target}
        <p className="soft">{detailsOf(entry)}</p>
        <p className="soft narrow">
          {entry.by} {howOf(entry)}, <Time iso={entry.at} />
        </p>
      </>
    ),
  },
  {
    title: 'Who',
    className: 'roomy',
    cell: (entry) => (
      <div className="whole">
        {entry.by}
        <p className="soft">{howOf(entry)}</p>
      </div>
    ),
  },
];

/** When that day began for the reader. */
const startOf = (day: string): string | null => new Date(`${day}T00:00`).toJSON();

export function Audit(): ReactNode {
  const [[kind, setKind], [day, setDay]] = [useFilter('kind'), useFilter('since')];
  return (
    <>
      <SectionHead about="Who changed what, newest first.">
        <select aria-label="Kind" value={kind} onChange={({ target }) => setKind(target.value)}>
          <option value="">All kinds</option>
          {Object.entries(KINDS).map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </select>
        <label className="row">
          Since <input type="date" max="9999-12-31" value={day} onChange={({ target }) => setDay(target.value)} />
        </label>
      </SectionHead>
      <PagedTable
        label="Audit log"
        pages={usePages<AuditView>(withQuery('/v1/audit', { kind, since: day && startOf(day) }))}
        columns={COLUMNS}
        keyOf={({ id }) => id}
        empty={<Empty title="No entries match">Choose another kind, or an earlier day.</Empty>}
      />
    </>
  );
}
