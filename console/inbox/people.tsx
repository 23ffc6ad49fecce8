import type { ReactNode } from 'react';
import type { WaitProgressView, WaitView } from '../../shared/api/views.ts';
import { legible } from '../../shared/values/wait-text.ts';
import { Time } from '../ui/format.tsx';
import { HandOver } from './hand-over.tsx';
import { approvalsOf, voteText } from './looks.tsx';

export function People({ wait, progress }: { wait: WaitView; progress: WaitProgressView }): ReactNode {
  const { votes, approvers, status, may } = progress;
  const silent = approvers.filter((email) => !votes.some(({ by }) => by === email));
  if (votes.length + silent.length === 0) return null;
  return (
    <section className="stack wait-part" aria-label="People">
      <div className="row">
        <h2>People</h2>
        {wait.quorum > 1 && <span className="soft">{approvalsOf(votes, wait.quorum)}</span>}
        <HandOver id={wait.id} places={may?.reassign ?? []} />
      </div>
      <ul className="wait-list">
        {votes.map(({ by, decision, comment, at }) => (
          <li key={by}>
            <span className="text">
              {by} <strong>{voteText(decision)}</strong>
              {comment && `\n“${legible(comment)}”`}
            </span>
            <Time iso={at} />
          </li>
        ))}
        {silent.map((email) => (
          <li key={email}>
            <span className="text">{email}</span>
            <span className="soft">{status === 'open' ? 'Asked' : 'Did not answer'}</span>
          </li>
        ))}
      </ul>
    </section>
  );
}
