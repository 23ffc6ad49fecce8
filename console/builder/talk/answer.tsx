import { Check, Maximize2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { describeEffort } from '../../../shared/api/building/events.ts';
import type { ProposalView } from '../../../shared/api/building/views.ts';
import { useAction } from '../../api/queries.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button, IconButton } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Difference } from '../../ui/difference.tsx';
import { formatUsd } from '../../ui/format.tsx';
import { Failure, Notice } from '../../ui/states.tsx';
import type { Exchange } from './use-conversation.ts';

const TALKING: ProposalView['outcome'][] = ['changed', 'unchanged', 'question'];

const Lines = ({ of }: { of: string[] }): ReactNode => (
  <ul>
    {[...new Set(of)].map((line) => (
      <li key={line}>{line}</li>
    ))}
  </ul>
);

function Attempts({ proposal }: { proposal: ProposalView }): ReactNode {
  const { attempts, outcome } = proposal;
  if (attempts.length === 0) return null;
  const summary = describeEffort(proposal, formatUsd);
  const faulty = attempts.map(({ faults }, at) => ({ faults, number: at + 1 })).filter(({ faults }) => faults.length);
  if (faulty.length === 0) return <p className="talk-attempts soft">{summary}</p>;
  return (
    <details className="talk-attempts soft" open={outcome === 'faulty'}>
      <summary>{summary}</summary>
      {faulty.toReversed().map(({ faults, number }) => (
        <div key={number}>
          Faults of attempt {number}:
          <Lines of={faults} />
        </div>
      ))}
    </details>
  );
}

function Change({ before, after, cautions }: { before: string; after: string; cautions: string[] }): ReactNode {
  return (
    <>
      {cautions.length > 0 && (
        <Notice tone="warn">
          <strong>Check before you accept</strong>
          <Lines of={cautions} />
        </Notice>
      )}
      <Difference before={before} after={after} label="The proposed change" />
    </>
  );
}

interface AnswerProps {
  exchange: Exchange;
  /** The draft as it stands now. */
  text: string;
  /** Only the last proposal can be accepted. */
  isLast: boolean;
  accept(text: string): Promise<void>;
  discard(): void;
}

function Offer({ exchange, after, text, accept, discard }: AnswerProps & { after: string }): ReactNode {
  const [enlarged, setEnlarged] = useState(false);
  const accepting = useAction(accept);
  const change = <Change before={exchange.before} after={after} cautions={exchange.proposal.cautions} />;
  const isStale = text !== exchange.before && !accepting.isPending;
  return (
    <>
      {change}
      {isStale && <Notice tone="warn">The draft has changed since this was written. Ask again.</Notice>}
      <Failure error={accepting.error} />
      <div className="row talk-verdict">
        <Button look="primary" disabled={isStale || accepting.isPending} onClick={() => accepting.mutate(after)}>
          Accept
        </Button>
        <Button onClick={discard}>Discard</Button>
        <span className="end">
          <IconButton icon={Maximize2} label="Enlarge the difference" onClick={() => setEnlarged(true)} />
        </span>
      </div>
      {enlarged && (
        <Dialog title="The proposed change" wide onClose={() => setEnlarged(false)}>
          {change}
          <div className="row end">
            <Button onClick={() => setEnlarged(false)}>Close</Button>
          </div>
        </Dialog>
      )}
    </>
  );
}

export function Answer(props: AnswerProps): ReactNode {
  const { proposal, verdict } = props.exchange;
  const { outcome, reply, draft } = proposal;
  const isOpen = props.isLast && !verdict;
  return (
    <div className="stack talk-answer">
      {TALKING.includes(outcome) ? <p className="text">{reply}</p> : <Notice tone="bad">{reply}</Notice>}
      <Attempts proposal={proposal} />
      {draft && isOpen && <Offer {...props} after={draft.text} />}
      {(outcome === 'unchanged' || (draft && !isOpen)) && (
        <div>
          {verdict === 'accepted' ? (
            <Badge tone="good" icon={Check}>
              Accepted
            </Badge>
          ) : (
            <Badge>{draft ? 'Not accepted' : 'No change'}</Badge>
          )}
        </div>
      )}
    </div>
  );
}
