import { ChevronRight, CircleDashed, type LucideIcon } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import type { ItemView, StepLineView } from '../../shared/api/outline/views.ts';
import { STATUS_LOOKS, type Tone } from '../ui/badge.tsx';
import { formatDuration } from '../ui/format.tsx';
import { costOf, lengthOf, tokensOf } from './figures.ts';
import { isWithin, useViewing } from './viewing.ts';

/** With no end, it lasts until now. */
export interface Span {
  from: string;
  to: string | null;
}

export function spanOf(steps: StepLineView[]): Span | undefined {
  const timed = steps.filter(({ startedAt, status }) => startedAt !== null && status !== 'cancelled');
  const from = timed.map(({ startedAt }) => startedAt as string).sort()[0];
  const ends = timed.map(({ endedAt }) => endedAt).sort();
  return from === undefined ? undefined : { from, to: ends.includes(null) ? null : (ends.at(-1) ?? null) };
}

function Bar({ span, whole }: { span: Span; whole: Span }): ReactNode {
  const share = (ms: number): string => `${Math.min(100, (100 * ms) / (lengthOf(whole.from, whole.to) || 1))}%`;
  return (
    <span className="bar">
      <span style={{ flexBasis: share(lengthOf(whole.from, span.from)) }} />
      <span style={{ flexBasis: share(lengthOf(span.from, span.to)) }} />
    </span>
  );
}

const LOOKS = { ...STATUS_LOOKS, pending: { tone: 'plain' as Tone, icon: CircleDashed, label: 'Not begun' } };

interface RowProps {
  path: string;
  /** What is chosen when it is closed. */
  outer: string;
  name: string;
  about?: string | undefined;
  status?: ItemView['status'];
  /** In place of the status's. */
  icon?: LucideIcon;
  exit?: string | null;
  span?: Span | undefined;
  /** What its bar is drawn against. */
  whole?: Span | undefined;
  usage?: StepLineView['usage'];
  /** Rendered only while it is open. */
  children: ReactNode;
}

/** One line of the timeline, which opens. */
export function Row({
  path,
  outer,
  name,
  about,
  status,
  icon,
  exit,
  span,
  whole,
  usage,
  children,
}: RowProps): ReactNode {
  const { chosen, choose } = useViewing();
  const [isOpen, isChosen] = [isWithin(chosen, path), chosen === path];
  const ref = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    if (isChosen) ref.current?.scrollIntoView({ block: 'nearest' });
  }, [isChosen]);
  const look = status && LOOKS[status];
  const Icon = icon ?? look?.icon;
  return (
    <li className={isChosen ? 'chosen' : undefined}>
      <button
        ref={ref}
        type="button"
        className={`line ${look?.tone ?? 'plain'}`}
        aria-expanded={isOpen}
        onClick={() => choose(isOpen ? outer : path)}
      >
        <ChevronRight aria-hidden className="twist" />
        <span className="sign">{Icon && <Icon aria-hidden />}</span>
        <span className="clip">
          <strong>{name}</strong> <span className="soft">{about}</span> <span className="unseen">{look?.label}</span>
        </span>
        <span className="clip exit">{exit && exit !== 'done' && <code>{exit}</code>}</span>
        {span && whole ? <Bar span={span} whole={whole} /> : <span className="no-bar" />}
        <span className="figure">{span && formatDuration(lengthOf(span.from, span.to))}</span>
        <span className="figure wide">
          {tokensOf(usage)}
          {tokensOf(usage) && <span className="unseen"> tokens</span>}
        </span>
        <span className={usage?.modelCalls ? 'figure wide spent' : 'figure wide'}>{costOf(usage)}</span>
      </button>
      {isOpen && <div className="opened stack">{children}</div>}
    </li>
  );
}
