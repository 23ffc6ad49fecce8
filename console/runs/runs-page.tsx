import './runs-page.css';
import { Play } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link, useLocation, useSearchParams } from 'wouter';
import type { AgentView, PageView, RunSummaryView } from '../../shared/api/views.ts';
import { path, withQuery } from '../api/client.ts';
import { useMay } from '../api/me.ts';
import { usePages, useRead } from '../api/queries.ts';
import { STATUS_LOOKS, StatusBadge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { Field } from '../ui/field.tsx';
import { formatDuration, Time } from '../ui/format.tsx';
import { Page } from '../ui/page.tsx';
import { Empty } from '../ui/states.tsx';
import { type Column, PagedTable } from '../ui/table.tsx';
import { lengthOf, versionName } from './figures.ts';
import { StartRunDialog } from './start-run.tsx';

const FILTERS = ['agent', 'status', 'error', 'since'] as const;
type Filter = Record<(typeof FILTERS)[number], string>;

const COLUMNS: Column<RunSummaryView>[] = [
  { title: 'Status', cell: ({ status }) => <StatusBadge status={status} /> },
  {
    title: 'Agent',
    cell: ({ id, agent, parentRunId }) => (
      <Link className="run-link" href={path`/runs/${id}`}>
        {agent} {parentRunId && <span className="soft">child</span>}
      </Link>
    ),
  },
  { title: 'Run', className: 'roomy', cell: ({ id }) => <code className="soft">{id}</code> },
  { title: 'Version', className: 'roomy', cell: ({ version }) => versionName(version) },
  {
    title: 'Error',
    className: 'roomy',
    cell: ({ error }) =>
      error && (
        <p className="clip run-error" title={error.message}>
          <code className="fault">{error.code}</code> <span className="soft">{error.message}</span>
        </p>
      ),
  },
  { title: 'Started', className: 'right', cell: ({ createdAt }) => <Time iso={createdAt} /> },
  {
    title: 'Took',
    className: 'right roomy',
    cell: ({ createdAt, endedAt }) => endedAt && formatDuration(lengthOf(createdAt, endedAt)),
  },
];

interface FiltersProps {
  filter: Filter;
  /** The error codes in view, to suggest. */
  codes: string[];
  change(changes: Partial<Filter>): void;
}

function Filters({ filter, codes, change }: FiltersProps): ReactNode {
  const agents = useRead<PageView<AgentView>>('/v1/agents').data?.items.map(({ name }) => name) ?? [];
  const select = (name: keyof Filter, label: string, options: [value: string, label: string][]): ReactNode => (
    <Field label={label}>
      {(control) => (
        <select {...control} value={filter[name]} onChange={({ target }) => change({ [name]: target.value })}>
          <option value="">Any</option>
          {options.map(([value, text]) => (
            <option key={value} value={value}>
              {text}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
  const typed = (name: keyof Filter) => ({
    value: filter[name],
    onChange: ({ target }: { target: HTMLInputElement }) => change({ [name]: target.value.trim() }),
  });
  const names = [...new Set([...agents, filter.agent])].filter(Boolean);
  return (
    <search className="run-filters">
      {select(
        'agent',
        'Agent',
        names.map((name) => [name, name]),
      )}
      {select(
        'status',
        'Status',
        Object.entries(STATUS_LOOKS).map(([status, { label }]) => [status, label]),
      )}
      <Field label="Error code">
        {(control) => <input {...control} {...typed('error')} list="error-codes" placeholder="Any" />}
      </Field>
      <datalist id="error-codes">
        {codes.map((code) => (
          <option key={code} value={code} />
        ))}
      </datalist>
      <Field label="Since">
        {(control) => <input {...control} {...typed('since')} type="date" max="9999-12-31" />}
      </Field>
    </search>
  );
}

/** A day begins in the reader's own zone. What is not a day is left for the API to read or refuse. */
function instantFor(since: string): string {
  const midnight = new Date(`${since}T00:00`);
  return Number.isNaN(midnight.getTime()) ? since : new Date(Math.max(0, midnight.getTime())).toISOString();
}

export default function RunsPage(): ReactNode {
  const [, navigate] = useLocation();
  const [params] = useSearchParams();
  const filter = Object.fromEntries(FILTERS.map((name) => [name, params.get(name) ?? ''])) as Filter;
  const runs = usePages<RunSummaryView>(withQuery('/v1/runs', { ...filter, since: instantFor(filter.since) }), {
    everyMs: 3000,
  });
  const [starting, setStarting] = useState(false);
  const start = useMay('operator') && (
    <Button look="primary" icon={Play} onClick={() => setStarting(true)}>
      Start a run
    </Button>
  );
  const empty = Object.values(filter).some(Boolean) ? (
    <Empty title="No run matches" action={<Button onClick={() => navigate('/runs')}>Clear the filters</Button>} />
  ) : (
    <Empty title="No runs yet">A run shows here as soon as it starts.</Empty>
  );
  return (
    <Page title="Runs" actions={start}>
      <Filters
        filter={filter}
        codes={[...new Set(runs.data?.flatMap(({ error }) => error?.code ?? []))]}
        change={(changes) => navigate(withQuery('/runs', { ...filter, ...changes }), { replace: true })}
      />
      <PagedTable label="Runs" pages={runs} columns={COLUMNS} keyOf={({ id }) => id} empty={empty} />
      {starting && (
        <StartRunDialog
          agent={filter.agent || undefined}
          onStarted={(id) => navigate(path`/runs/${id}`)}
          onClose={() => setStarting(false)}
        />
      )}
    </Page>
  );
}
