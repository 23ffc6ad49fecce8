import type { ReactNode } from 'react';
import type { PageView, WaitView } from '../../shared/api/views.ts';
import { useRead } from '../api/queries.ts';
import { Badge } from '../ui/badge.tsx';

const MOST_COUNTED = 20;

export function InboxCount(): ReactNode {
  const { data } = useRead<PageView<WaitView>>(`/v1/waits?mine=true&limit=${MOST_COUNTED}`, { everyMs: 15_000 });
  if (!data?.items.length) return null;
  return (
    <Badge tone="warn">
      {data.items.length}
      {data.cursor && '+'}
      <span className="unseen"> waiting for you</span>
    </Badge>
  );
}
