import { CircleHelp, type LucideIcon, Stamp, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { WaitView } from '../../shared/api/views.ts';
import { OUTCOMES, type Row, VOTES } from '../../shared/values/wait-text.ts';
import { Badge, type Tone } from '../ui/badge.tsx';
import { Data } from '../ui/data.tsx';
import { Notice } from '../ui/states.tsx';

export const KINDS: Record<WaitView['kind'], { label: string; tone: Tone; icon: LucideIcon }> = {
  approval: { label: 'Approval', tone: 'warn', icon: Stamp },
  question: { label: 'Question', tone: 'info', icon: CircleHelp },
  unknown_write: { label: 'Unknown write', tone: 'bad', icon: TriangleAlert },
};

const TONES: Record<string, Tone> = { rejected: 'bad', fail: 'bad', expired: 'plain', cancelled: 'plain' };

export const outcomeText = (outcome = ''): string => OUTCOMES[outcome as keyof typeof OUTCOMES];
export const voteText = (decision = ''): string => VOTES[decision as keyof typeof VOTES];

export const approvalsOf = (votes: WaitView['votes'], quorum: number): string =>
  `${votes.filter(({ decision }) => decision === 'approve').length} of ${quorum} approved`;

export function KindBadge({ kind }: Pick<WaitView, 'kind'>): ReactNode {
  const { label, ...look } = KINDS[kind];
  return <Badge {...look}>{label}</Badge>;
}

export function OutcomeBadge({ status }: Pick<WaitView, 'status'>): ReactNode {
  return <Badge tone={TONES[status] ?? 'good'}>{outcomeText(status)}</Badge>;
}

/** It names who settled it, since another's decision may have come just before the reader's own. */
export function Outcome({ status, votes }: Pick<WaitView, 'status' | 'votes'>): ReactNode {
  const unsettled = status === 'expired' || status === 'cancelled';
  const deciders = unsettled ? [] : status === 'approved' ? votes : votes.slice(-1);
  return (
    <Notice tone={TONES[status] ?? 'good'}>
      {outcomeText(status)}
      {deciders.length > 0 && `, as decided by ${deciders.map(({ by }) => by).join(', ')}`}.
    </Notice>
  );
}

/** Past this, a value gets a box that scrolls, so that the rest stays within reach. */
const LONG_VALUE = 2000;

export function Rows({ label, rows }: { label: string; rows: Row[] }): ReactNode {
  if (rows.length === 0) return null;
  return (
    <section className="stack wait-part" aria-label={label}>
      <h2>{label}</h2>
      <dl className="wait-rows">
        {rows.map((row) => (
          <div key={row.label} className={row.text.includes('\n') ? 'tall' : undefined}>
            <dt>{row.label}</dt>
            <dd className="text">
              {row.text.length > LONG_VALUE ? <Data label={row.label} value={row.text} /> : row.text}
            </dd>
          </div>
        ))}
      </dl>
    </section>
  );
}
