import { Activity, Bot, Inbox, type LucideIcon, Settings } from 'lucide-react';
import { type ComponentType, lazy } from 'react';
import { InboxCount } from '../inbox/count.tsx';

export interface PageRoute {
  /** As wouter matches it. The first match wins. */
  path: string;
  page: ComponentType;
  /** Its place in the navigation. */
  link?: { label: string; href: string; icon: LucideIcon; Count?: ComponentType };
}

export const PAGES: PageRoute[] = [
  {
    path: '/runs',
    page: lazy(() => import('../runs/runs-page.tsx')),
    link: { label: 'Runs', href: '/runs', icon: Activity },
  },
  { path: '/runs/:id', page: lazy(() => import('../runs/run-page.tsx')) },
  {
    path: '/inbox',
    page: lazy(() => import('../inbox/inbox-page.tsx')),
    link: { label: 'Inbox', href: '/inbox', icon: Inbox, Count: InboxCount },
  },
  { path: '/inbox/:id', page: lazy(() => import('../inbox/wait-page.tsx')) },
  { path: '/agents/:name/edit', page: lazy(() => import('../builder/page.tsx')) },
  { path: '/new-agent', page: lazy(() => import('../builder/new-agent.tsx')) },
  {
    path: '/agents',
    page: lazy(() => import('../agents/agents-page.tsx')),
    link: { label: 'Agents', href: '/agents', icon: Bot },
  },
  { path: '/agents/:name', page: lazy(() => import('../agents/agent-page.tsx')) },
  {
    path: '/settings/:section?',
    page: lazy(() => import('../settings/settings-page.tsx')),
    link: { label: 'Settings', href: '/settings', icon: Settings },
  },
];
