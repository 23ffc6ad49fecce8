import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { ChildView, OutlineView } from '../../shared/api/outline/views.ts';
import type { FileReference } from '../../shared/values/file.ts';
import { isJsonObject } from '../../shared/values/json.ts';
import { path } from '../api/client.ts';
import { type Pages, usePages } from '../api/queries.ts';
import { StatusBadge } from '../ui/badge.tsx';
import { Time } from '../ui/format.tsx';
import { Failure } from '../ui/states.tsx';
import { type Column, MoreButton, Table } from '../ui/table.tsx';
import { versionName } from './figures.ts';
import { Files } from './value.tsx';
import { useRefreshOn, useViewing } from './viewing.ts';

const CHILD_COLUMNS: Column<ChildView>[] = [
  { title: 'Status', cell: ({ status }) => <StatusBadge status={status} /> },
  { title: 'Run', cell: ({ id, agent }) => <Link href={path`/runs/${id}`}>{agent}</Link> },
  { title: 'Step', cell: (child) => <code className="text">{child.path}</code> },
  { title: 'Started', className: 'right roomy', cell: ({ createdAt }) => <Time iso={createdAt} /> },
];

const RETRY_COLUMNS: Column<NonNullable<OutlineView['retries']>[number]>[] = [
  { title: 'When', cell: ({ at }) => <Time iso={at} /> },
  { title: 'By', className: 'roomy', cell: ({ by }) => by },
  { title: 'From', cell: ({ from }) => from && <code>{from}</code> },
  {
    title: 'What it left behind',
    cell: ({ version, error }) => (
      <span className="text">
        {versionName(version)}, {isJsonObject(error) ? `failed: ${error.message}` : 'cancelled'}
      </span>
    ),
  },
];

/** Left out while it is empty. */
function Listed<Item>({
  title,
  part,
  children,
}: {
  title: string;
  part: string;
  children(items: Item[]): ReactNode;
}): ReactNode {
  const { run, route } = useViewing();
  const pages: Pages<Item> = usePages(`${route}/${part}?limit=20`, { everyMs: run.status === 'running' && 5000 });
  useRefreshOn(`${run.status} ${run.steps.length} ${run.waits.length}`, pages.refetch);
  if (!pages.data?.length && !pages.error) return null;
  return (
    <div className="stack related">
      <h2>{title}</h2>
      <Failure error={pages.error} retry={pages.refetch} />
      {pages.data && children(pages.data)}
      <MoreButton pages={pages} />
    </div>
  );
}

export function Related(): ReactNode {
  const { retries } = useViewing().run;
  return (
    <>
      <Listed<FileReference> title="Files" part="files">
        {(files) => <Files files={files} />}
      </Listed>
      <Listed<ChildView> title="Child runs" part="children">
        {(runs) => <Table label="Child runs" columns={CHILD_COLUMNS} rows={runs} keyOf={({ id }) => id} />}
      </Listed>
      {retries && (
        <div className="stack related">
          <h2>Retries</h2>
          <Table label="Retries" columns={RETRY_COLUMNS} rows={retries} keyOf={({ at }) => at} />
        </div>
      )}
    </>
  );
}
