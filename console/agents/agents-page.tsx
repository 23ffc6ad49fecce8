import './agents.css';
import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { ListedAgentView } from '../../shared/api/agent-views.ts';
import type { DraftSummaryView } from '../../shared/api/draft-views.ts';
import type { PageView } from '../../shared/api/views.ts';
import { gistOf } from '../../shared/values/wait-text.ts';
import { path } from '../api/client.ts';
import { useRead } from '../api/queries.ts';
import { Badge } from '../ui/badge.tsx';
import { Page } from '../ui/page.tsx';
import { Empty, Failure, Loaded } from '../ui/states.tsx';
import { type Column, Table } from '../ui/table.tsx';
import { Standing, useMayEdit } from './standing.tsx';
import { TriggerName } from './trigger.tsx';

/** `served` is absent for a file that has never loaded. */
interface Row {
  name: string;
  served: ListedAgentView | undefined;
  faults: number;
}

function rowsOf(agents: ListedAgentView[], drafts: DraftSummaryView[] = []): Row[] {
  const served = new Map(agents.map((agent) => [agent.name, agent]));
  const faults = new Map(drafts.map((draft) => [draft.agent, draft.faults]));
  return [...new Set([...served.keys(), ...faults.keys()])]
    .sort((a, b) => a.localeCompare(b))
    .map((name) => ({ name, served: served.get(name), faults: faults.get(name) ?? 0 }));
}

const canvasOf = (name: string): string => path`/agents/${name}/edit`;

const COLUMNS: Column<Row>[] = [
  {
    title: 'Agent',
    cell: ({ name, served }) => (
      <div className="agent-about">
        <Link href={served ? path`/agents/${name}` : canvasOf(name)}>
          <strong>{name}</strong>
        </Link>
        {served?.description && <p className="soft roomy">{gistOf(served.description, 140)}</p>}
      </div>
    ),
  },
  { title: 'Trigger', cell: ({ served }) => served && <TriggerName type={served.trigger} /> },
  {
    title: 'Status',
    cell: ({ name, served, faults }) => (
      <div className="row">
        {served && <Standing {...served} />}
        {faults > 0 && (
          <Link href={canvasOf(name)}>
            <Badge tone="bad">{faults === 1 ? '1 fault' : `${faults} faults`}</Badge>
          </Link>
        )}
      </div>
    ),
  },
];

export default function AgentsPage(): ReactNode {
  const mayEdit = useMayEdit();
  const agents = useRead<PageView<ListedAgentView>>('/v1/agents', { everyMs: 15_000 });
  const drafts = useRead<PageView<DraftSummaryView>>('/v1/drafts', { enabled: mayEdit, everyMs: 15_000 });
  const create = mayEdit && (
    <Link className="button primary" href="/new-agent">
      <Plus aria-hidden />
      New agent
    </Link>
  );
  const empty = (
    <Empty title="No agents yet">
      {mayEdit
        ? 'Draw one on the canvas, describe it in words, or write a file in agents/.'
        : 'An agent appears here once it has been released and deployed.'}
    </Empty>
  );
  return (
    <Page title="Agents" actions={create}>
      {!agents.error && <Failure error={drafts.error} retry={drafts.refetch} />}
      <Loaded query={agents}>
        {({ items }) => {
          const rows = rowsOf(items, drafts.data?.items);
          return rows.length > 0 ? (
            <Table label="Agents" columns={COLUMNS} rows={rows} keyOf={({ name }) => name} />
          ) : (
            empty
          );
        }}
      </Loaded>
    </Page>
  );
}
