import './styles/theme.css';
import './styles/controls.css';
import './styles/content.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { Router } from 'wouter';
import { BASE } from './api/client.ts';
import { queryClient } from './api/queries.ts';
import { Shell } from './shell/shell.tsx';
import { watchLeaving } from './shell/use-leave-guard.ts';

// zod reads this when a page first loads it. Without it, it tries `eval`, which the policy refuses.
Object.assign(globalThis, { __zod_globalConfig: { jitless: true } });

watchLeaving();
createRoot(document.getElementById('root') as HTMLElement).render(
  <QueryClientProvider client={queryClient}>
    <Router base={BASE}>
      <Shell />
    </Router>
  </QueryClientProvider>,
);
