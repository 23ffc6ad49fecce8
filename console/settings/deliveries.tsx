import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { DeliveryView } from '../../shared/api/routes/deliveries.ts';
import { path, withQuery } from '../api/client.ts';
import { usePages } from '../api/queries.ts';
import { Badge, type Tone } from '../ui/badge.tsx';
import { Time } from '../ui/format.tsx';
import { Empty } from '../ui/states.tsx';
import { type Column, PagedTable } from '../ui/table.tsx';
import { AgentOptions } from './agent-options.tsx';
import { SectionHead, useFilter } from './section.tsx';

const LOOKS: Record<DeliveryView['outcome'], { tone: Tone; children: string }> = {
  refused: { tone: 'bad', children: 'Refused' },
  dropped: { tone: 'warn', children: 'Dropped' },
  held: { tone: 'info', children: 'Held' },
  unanswered: { tone: 'warn', children: 'Unanswered' },
};

const COLUMNS: Column<DeliveryView>[] = [
  { title: 'When', className: 'roomy', cell: ({ at }) => <Time iso={at} /> },
  {
    title: 'Agent',
    className: 'roomy',
    cell: ({ agent }) => (
      <Link className="whole" href={path`/agents/${agent}`}>
        {agent}
      </Link>
    ),
  },
  { title: 'Channel', className: 'roomy', cell: ({ channel }) => <span className="whole">{channel}</span> },
  { title: 'Outcome', cell: ({ outcome }) => <Badge {...LOOKS[outcome]} /> },
  {
    title: 'Why',
    cell: ({ reason, source, agent, at }) => (
      <>
        {reason}
        {source && <p className="soft">From {source}</p>}
        <p className="soft narrow">
          {agent}, <Time iso={at} />
        </p>
      </>
    ),
  },
];

export function Deliveries(): ReactNode {
  const [agent, setAgent] = useFilter('agent');
  return (
    <>
      <SectionHead about="What came to a trigger in the last 30 days and started no run, or got no reply.">
        <select aria-label="Agent" value={agent} onChange={({ target }) => setAgent(target.value)}>
          <AgentOptions />
        </select>
      </SectionHead>
      <PagedTable
        label="Deliveries"
        pages={usePages<DeliveryView>(withQuery('/v1/deliveries', { agent }))}
        columns={COLUMNS}
        keyOf={({ id }) => id}
        empty={<Empty title="Nothing was refused or dropped" />}
      />
    </>
  );
}
