import type { ReactNode } from 'react';
import { useParams, useSearchParams } from 'wouter';
import { Page } from '../ui/page.tsx';
import { KINDS } from './looks.tsx';
import { useShownWait } from './use-wait.ts';
import { WaitCard } from './wait-card.tsx';

export default function WaitPage(): ReactNode {
  const { id = '' } = useParams<{ id: string }>();
  const all = useSearchParams()[0].get('show') === 'all';
  const kind = useShownWait(id).data?.kind;
  return (
    <Page
      title={kind ? KINDS[kind].label : 'Request'}
      up={{ label: 'Inbox', href: all ? '/inbox?show=all' : '/inbox' }}
    >
      <WaitCard id={id} />
    </Page>
  );
}
