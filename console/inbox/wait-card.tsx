import './wait-card.css';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import type { WaitProgressView, WaitView } from '../../shared/api/views.ts';
import { changesOf, legible, rowsOf, rowsOfAnswer } from '../../shared/values/wait-text.ts';
import { path } from '../api/client.ts';
import { useMe } from '../api/me.ts';
import { Button } from '../ui/button.tsx';
import { Time } from '../ui/format.tsx';
import { Failure, Loaded, Notice } from '../ui/states.tsx';
import { ApprovalForm } from './approval-form.tsx';
import { History } from './history.tsx';
import { KindBadge, Outcome, OutcomeBadge, Rows } from './looks.tsx';
import { People } from './people.tsx';
import { QuestionForm } from './question-form.tsx';
import { ResolveForm } from './resolve-form.tsx';
import { useProgress, useShownWait } from './use-wait.ts';

interface Props {
  wait: WaitView;
  progress: WaitProgressView;
}

function Heading({ wait, progress: { status } }: Props): ReactNode {
  return (
    <div className="row soft">
      <KindBadge kind={wait.kind} />
      {status !== 'open' && <OutcomeBadge status={status} />}
      <p className="text">
        <Link href={path`/runs/${wait.runId}`}>Run of {wait.agent}</Link> · {wait.path}
      </p>
      {status === 'open' && wait.expiresAt && (
        <span className="end">
          Open until <Time iso={wait.expiresAt} />
        </span>
      )}
    </div>
  );
}

function Controls({ wait, progress: { status, may, votes, dataHash } }: Props): ReactNode {
  const { email } = useMe();
  const [comment, setComment] = useState('');
  if (status !== 'open') return <Outcome status={status} votes={votes} />;
  if (votes.some(({ by }) => by === email)) return <Notice tone="good">You approved. It waits for the others.</Notice>;
  if (!may?.decide) return may?.whyNot && <Notice tone="plain">{may.whyNot}</Notice>;
  if (wait.kind === 'question') return <QuestionForm wait={wait} />;
  if (wait.kind === 'unknown_write') return <ResolveForm wait={wait} />;
  // The key drops what was typed over older data, which would undo the edit made since. The comment stays.
  return <ApprovalForm key={wait.dataHash} held={dataHash !== wait.dataHash} {...{ wait, comment, setComment }} />;
}

function Card({ wait, readAgain }: { wait: WaitView; readAgain(): unknown }): ReactNode {
  const polled = useProgress(wait.id);
  const first = { ...wait, history: wait.history ?? [] };
  const progress = (polled.isFetchedAfterMount && polled.data) || first;
  const edits = first.history.filter(({ event }) => event === 'edited');
  const changes = changesOf(edits.map(({ by = '', after }) => ({ by, keys: Object.keys(after ?? {}) })));
  const refresh = (): unknown => Promise.all([readAgain(), polled.refetch()]);
  return (
    <article className="card stack wait">
      <Heading wait={wait} progress={progress} />
      <p className="text wait-description">{legible(wait.description)}</p>
      {changes.length > 0 && <Notice tone="info">{changes.join(' ')}</Notice>}
      <Rows label="Data" rows={rowsOf(wait.data)} />
      {progress.dataHash !== wait.dataHash && (
        <Notice tone="warn" action={<Button onClick={refresh}>Show the new data</Button>}>
          The data has been changed since you opened this. What you see above no longer counts.
        </Notice>
      )}
      {wait.answer !== undefined && <Rows label="Answer" rows={rowsOfAnswer(wait.answer)} />}
      {progress.status === 'answered' && wait.answer === undefined && (
        <Notice tone="info" action={<Button onClick={refresh}>Show the answer</Button>}>
          This has been answered since you opened it.
        </Notice>
      )}
      <Failure error={polled.error} retry={polled.refetch} />
      <Controls wait={wait} progress={progress} />
      <People wait={wait} progress={progress} />
      <History latest={progress.history} shown={wait.history} />
    </article>
  );
}

/** Shows one wait and takes its answer. The data in view changes only at the reader's own hand. */
export function WaitCard({ id }: { id: string }): ReactNode {
  const shown = useShownWait(id);
  return <Loaded query={shown}>{(wait) => <Card key={id} wait={wait} readAgain={shown.refetch} />}</Loaded>;
}
