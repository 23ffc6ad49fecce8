import { type ReactNode, useState } from 'react';
import type { StatisticsView } from '../../shared/api/agent-views.ts';
import { path, withQuery } from '../api/client.ts';
import { useRead } from '../api/queries.ts';
import { Button } from '../ui/button.tsx';
import { formatDuration, formatUsd, Time } from '../ui/format.tsx';
import { Empty, Loaded, Notice } from '../ui/states.tsx';
import { type Column, Table } from '../ui/table.tsx';
import { type Bar, Chart } from './chart.tsx';

type Figures = StatisticsView['total'];

interface Period extends Figures {
  from: string;
  label: string;
  /** How many of its runs were counted. */
  seen: 'all' | 'some' | 'none';
}

const SPANS = { 1: '24 hours', 7: '7 days', 30: '30 days' };
const HOURS = new Intl.DateTimeFormat(undefined, { weekday: 'short', hour: 'numeric', minute: '2-digit' });
const DAYS = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' });

const count = (value: number): string => value.toLocaleString();
const runsText = (runs: number): string => `${count(runs)} ${runs === 1 ? 'run' : 'runs'}`;
const timeText = (ms: number | null): string => (ms === null ? '–' : formatDuration(ms));
const isCostPartial = ({ unpriced, unread }: Figures): boolean => unpriced + unread > 0;

function costText(figures: Figures): string {
  if (!isCostPartial(figures)) return formatUsd(figures.costUsd);
  return figures.costUsd > 0 ? `At least ${formatUsd(figures.costUsd)}` : 'Unknown';
}

function periodsOf({ periods, seenSince }: StatisticsView, days: number): Period[] {
  return periods.map((period, at) => {
    const next = periods[at + 1]?.from;
    const seen = !seenSince || period.from > seenSince ? 'all' : next && next <= seenSince ? 'none' : 'some';
    return { ...period, seen, label: (days === 1 ? HOURS : DAYS).format(new Date(period.from)) };
  });
}

const told = ({ seen }: Period, text: string): string =>
  ({ all: text, some: `${text} (in part)`, none: 'Not counted' })[seen];

const figure = (title: string, text: (period: Period) => string): Column<Period> => ({
  title,
  className: 'right',
  cell: (period) => told(period, text(period)),
});

const COLUMNS: Column<Period>[] = [
  { title: 'From', cell: ({ from, label }) => <time dateTime={from}>{label}</time> },
  figure('Runs', ({ runs }) => count(runs)),
  figure('Failures', ({ failed }) => count(failed)),
  figure('Median', ({ medianMs }) => timeText(medianMs)),
  figure('p95', ({ p95Ms }) => timeText(p95Ms)),
  figure('Model cost', costText),
];

function Gaps({ total, seenSince }: StatisticsView): ReactNode {
  if (!seenSince && !isCostPartial(total)) return null;
  return (
    <Notice tone="warn">
      {seenSince && (
        <p>
          Only the latest {runsText(total.runs)} are counted, back to <Time iso={seenSince} />.
        </p>
      )}
      {total.unread > 0 && <p>The cost leaves out {runsText(total.unread)}: there are too many to read them all.</p>}
      {total.unpriced > 0 && (
        <p>
          The cost leaves out {runsText(total.unpriced)} with a model call of unknown cost. A connection's{' '}
          <code>price</code> sets one for later runs.
        </p>
      )}
      <p>Figures are incomplete where a chart is shaded.</p>
    </Notice>
  );
}

function Charts({ statistics, days }: { statistics: StatisticsView; days: number }): ReactNode {
  const { total, seenSince } = statistics;
  const periods = periodsOf(statistics, days);
  const ends: [string, string] = [periods[0]?.label ?? '', periods.at(-1)?.label ?? ''];
  const bars = (of: (period: Period) => Omit<Bar, 'partial'> & { partial?: boolean }): Bar[] =>
    periods.map((period) => {
      const { text, partial = false, ...bar } = of(period);
      return { ...bar, text: `${period.label}: ${told(period, text)}`, partial: partial || period.seen !== 'all' };
    });
  return (
    <>
      <Gaps {...statistics} />
      <div className="charts">
        <Chart
          {...{ title: 'Runs', tone: 'info', format: count, ends }}
          total={`${count(total.runs)}${seenSince ? '+' : ''}`}
          bars={bars(({ runs }) => ({ value: runs, text: runsText(runs) }))}
        />
        <Chart
          {...{ title: 'Failures', tone: 'bad', format: count, ends }}
          total={count(total.failed)}
          note={total.failed > 0 ? `${Number(((100 * total.failed) / total.runs).toPrecision(3))}%` : undefined}
          bars={bars(({ failed }) => ({ value: failed, text: `${count(failed)} failed` }))}
        />
        <Chart
          {...{ title: 'Median time', tone: 'plain', format: formatDuration, ends }}
          total={timeText(total.medianMs)}
          note={total.p95Ms === null ? undefined : `p95 ${timeText(total.p95Ms)}`}
          bars={bars(({ medianMs, p95Ms }) => ({
            value: medianMs ?? 0,
            behind: p95Ms ?? 0,
            text: `median ${timeText(medianMs)}, p95 ${timeText(p95Ms)}`,
          }))}
        />
        <Chart
          {...{ title: 'Model cost', tone: 'good', format: formatUsd, ends }}
          total={costText(total)}
          bars={bars((period) => ({ value: period.costUsd, text: costText(period), partial: isCostPartial(period) }))}
        />
      </div>
      <details className="figures">
        <summary className="soft">Show the figures</summary>
        <p className="soft">
          A run counts where it began. Time is from start to end of the runs that completed, waits included, and the
          paler bars are its p95. Cost is that of the steps that have finished.
        </p>
        <Table label="Figures" columns={COLUMNS} rows={periods.toReversed()} keyOf={({ from }) => from} />
      </details>
    </>
  );
}

export function Activity({ agent }: { agent: string }): ReactNode {
  const [days, setDays] = useState<keyof typeof SPANS>(7);
  const { timeZone: timezone } = DAYS.resolvedOptions();
  const query = useRead<StatisticsView>(withQuery(path`/v1/agents/${agent}/statistics`, { days, timezone }));
  return (
    <section className="stack">
      <div className="row">
        <h2>Activity</h2>
        <div className="row end spans">
          {([1, 7, 30] as const).map((span) => (
            <Button key={span} look="quiet" aria-pressed={span === days} onClick={() => setDays(span)}>
              {SPANS[span]}
            </Button>
          ))}
        </div>
      </div>
      <Loaded query={query}>
        {(statistics) =>
          statistics.total.runs > 0 ? (
            <Charts statistics={statistics} days={days} />
          ) : (
            <Empty title={`No runs in the last ${SPANS[days]}`} />
          )
        }
      </Loaded>
    </section>
  );
}
