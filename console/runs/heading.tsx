import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import type { WaitView } from '../../shared/api/views.ts';
import { path, withQuery } from '../api/client.ts';
import { usePages } from '../api/queries.ts';
import { KindBadge } from '../inbox/looks.tsx';
import { Button, CopyButton } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { formatDuration, Time } from '../ui/format.tsx';
import { Empty, Notice } from '../ui/states.tsx';
import { type Column, PagedTable } from '../ui/table.tsx';
import { costOf, lengthOf, tokensOf, versionName } from './figures.ts';
import { useViewing } from './viewing.ts';

/** Facts on one line. One with nothing to say is left out. */
export function Figures({ of }: { of: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="figures">
      {Object.entries(of).map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

export function RunFacts(): ReactNode {
  const { run } = useViewing();
  const parent = run.parentRunId && withQuery(path`/runs/${run.parentRunId}`, { step: run.parentPath });
  return (
    <Figures
      of={{
        Started: <Time iso={run.createdAt} />,
        By: run.startedBy,
        [run.endedAt ? 'Took' : 'Open for']: formatDuration(lengthOf(run.createdAt, run.endedAt)),
        Tokens: tokensOf(run.usage),
        Cost: costOf(run.usage),
        Version: parent ? (
          versionName(run.version)
        ) : (
          <Link href={path`/agents/${run.agent}`}>{versionName(run.version)}</Link>
        ),
        'Child of': parent && (
          <Link className="mono" href={parent}>
            {run.parentRunId}
          </Link>
        ),
        Id: (
          <>
            <code>{run.id}</code>
            <CopyButton text={run.id} label="Copy the run's id" />
          </>
        ),
      }}
    />
  );
}

const WAIT_COLUMNS: Column<WaitView>[] = [
  { title: 'Kind', cell: ({ kind }) => <KindBadge kind={kind} /> },
  { title: 'Step', cell: (wait) => <Link href={path`/inbox/${wait.id}`}>{wait.path}</Link> },
  { title: 'About', className: 'roomy', cell: ({ description }) => description.slice(0, 120) },
];

function OpenWaits({ onClose }: { onClose(): void }): ReactNode {
  const waits = usePages<WaitView>(withQuery('/v1/waits', { run: useViewing().run.id, limit: 10 }));
  return (
    <Dialog wide title="Open waits" onClose={onClose}>
      <PagedTable
        label="Open waits"
        pages={waits}
        columns={WAIT_COLUMNS}
        keyOf={({ id }) => id}
        empty={<Empty title="All have been answered" />}
      />
      <Button className="end" onClick={onClose}>
        Close
      </Button>
    </Dialog>
  );
}

function WaitsNotice(): ReactNode {
  const { run, chosen, choose } = useViewing();
  const [listing, setListing] = useState(false);
  const [first, ...others] = run.waits;
  if (!first || (others.length === 0 && first.path === chosen)) return null;
  const action = (
    <>
      {first.path !== chosen && <Button onClick={() => choose(first.path)}>Go to {first.path}</Button>}
      {others.length > 0 && <Button onClick={() => setListing(true)}>List them</Button>}
    </>
  );
  return (
    <>
      <Notice tone="warn" action={action}>
        {others.length === 0
          ? 'It waits for a person.'
          : `${run.waits.length}${run.moreWaits ? ' or more' : ''} waits are open.`}
      </Notice>
      {listing && <OpenWaits onClose={() => setListing(false)} />}
    </>
  );
}

export function RunNotices(): ReactNode {
  const { run, nodeAt, chosen, choose } = useViewing();
  const { error, uncertainWrites = [] } = run;
  const wasSkipped =
    !chosen.includes('[') && nodeAt(chosen) && ![...run.steps, ...run.inside].some((step) => step.path === chosen);
  return (
    <>
      {error && (
        <Notice tone="bad">
          <code>{error.code}</code> {error.message}
        </Notice>
      )}
      {uncertainWrites.length > 0 && (
        <Notice tone="warn">
          <strong>These writes may have taken effect.</strong> Check each at its destination.
          {uncertainWrites.map(({ path: at, summary }) => (
            <p key={`${at} ${summary}`}>
              <button type="button" className="as-link" onClick={() => choose(at)}>
                {at}
              </button>{' '}
              {summary}
            </p>
          ))}
        </Notice>
      )}
      <WaitsNotice />
      {wasSkipped && <Notice tone="plain">The path shown has not reached {chosen}.</Notice>}
    </>
  );
}
