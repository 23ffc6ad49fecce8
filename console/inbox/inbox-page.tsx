import './inbox-page.css';
import type { ReactNode } from 'react';
import { Link, useSearchParams } from 'wouter';
import type { WaitView } from '../../shared/api/views.ts';
import { gistOf, legible, TITLES } from '../../shared/values/wait-text.ts';
import { path } from '../api/client.ts';
import { usePages } from '../api/queries.ts';
import { Time } from '../ui/format.tsx';
import { Page } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { MoreButton } from '../ui/table.tsx';
import { approvalsOf, KindBadge } from './looks.tsx';

function askedText({ approvers, votes }: WaitView): string {
  const [first, ...others] = approvers.filter((email) => !votes.some(({ by }) => by === email));
  return first ? `For ${first}${others.length > 0 ? ` and ${others.length} more` : ''}` : '';
}

function Entry({ wait, all }: { wait: WaitView; all: boolean }): ReactNode {
  const { id, kind, agent, description, quorum, votes, openedAt, expiresAt } = wait;
  return (
    <li>
      <Link href={path`/inbox/${id}` + (all ? '?show=all' : '')}>
        <span className="gist">{gistOf(legible(description), 160) || TITLES[kind]}</span>
        <span className="row soft">
          <KindBadge kind={kind} />
          <span className="clip">{agent}</span>
          <Time iso={openedAt} />
          {quorum > 1 && <span>{approvalsOf(votes, quorum)}</span>}
          {all && <span className="clip">{askedText(wait)}</span>}
          {expiresAt && (
            <span className="end roomy">
              Open until <Time iso={expiresAt} />
            </span>
          )}
        </span>
      </Link>
    </li>
  );
}

export default function InboxPage(): ReactNode {
  const all = useSearchParams()[0].get('show') === 'all';
  const pages = usePages<WaitView>(`/v1/waits?mine=${!all}`, { everyMs: 5000 });
  const empty = pages.hasNextPage ? (
    <p className="soft">None so far. There are more to look through.</p>
  ) : (
    <Empty title={all ? 'Nothing is waiting for anyone' : 'Nothing is waiting for you'}>
      Approvals, questions and writes to check appear here, oldest first.
    </Empty>
  );
  return (
    <Page title="Inbox">
      <nav className="tabs" aria-label="Whose">
        <Link href="/inbox" aria-current={all ? undefined : 'page'}>
          For me
        </Link>
        <Link href="/inbox?show=all" aria-current={all ? 'page' : undefined}>
          All
        </Link>
      </nav>
      <Loaded query={pages}>
        {(waits) =>
          waits.length === 0 ? (
            empty
          ) : (
            <ul className="inbox">
              {waits.map((wait) => (
                <Entry key={wait.id} wait={wait} all={all} />
              ))}
            </ul>
          )
        }
      </Loaded>
      <MoreButton pages={pages} />
    </Page>
  );
}
