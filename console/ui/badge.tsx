import { Ban, Check, Clock, LoaderCircle, type LucideIcon, X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { RunSummaryView } from '../../shared/api/views.ts';

export type Tone = 'good' | 'warn' | 'bad' | 'info' | 'plain';
export type Status = RunSummaryView['status'];

export const STATUS_LOOKS: Record<Status, { tone: Tone; icon: LucideIcon; label: string }> = {
  running: { tone: 'info', icon: LoaderCircle, label: 'Running' },
  waiting: { tone: 'warn', icon: Clock, label: 'Waiting' },
  completed: { tone: 'good', icon: Check, label: 'Completed' },
  failed: { tone: 'bad', icon: X, label: 'Failed' },
  cancelled: { tone: 'plain', icon: Ban, label: 'Cancelled' },
};

export function Badge({
  tone = 'plain',
  icon: Icon,
  children,
}: {
  tone?: Tone;
  icon?: LucideIcon;
  children: ReactNode;
}): ReactNode {
  return (
    <span className={`badge ${tone}`}>
      {Icon && <Icon aria-hidden />}
      {children}
    </span>
  );
}

export function StatusBadge({ status }: { status: Status }): ReactNode {
  const { label, ...look } = STATUS_LOOKS[status];
  return <Badge {...look}>{label}</Badge>;
}
