import type { Route } from '../route.ts';
import { agentRoutes } from './agents.ts';
import { auditRoutes } from './audit.ts';
import { connectionRoutes } from './connections.ts';
import { deliveryRoutes } from './deliveries.ts';
import { draftRoutes } from './drafts.ts';
import { eventRoutes } from './events.ts';
import { exportRoutes } from './export.ts';
import { fileRoutes } from './files.ts';
import { keyRoutes } from './keys.ts';
import { knowledgeRoutes } from './knowledge.ts';
import { mailRoutes } from './mail.ts';
import { meRoutes } from './me.ts';
import { memberRoutes } from './members.ts';
import { proposalRoutes } from './proposals.ts';
import { releaseRoutes } from './releases.ts';
import { runPartRoutes } from './run-parts.ts';
import { runRoutes } from './runs.ts';
import { secretRoutes } from './secrets.ts';
import { statisticsRoutes } from './statistics.ts';
import { toolRoutes } from './tools.ts';
import { waitRoutes } from './waits.ts';
import { workspaceRoutes } from './workspace.ts';

export const ROUTES: readonly Route[] = [
  ...agentRoutes,
  ...releaseRoutes,
  ...statisticsRoutes,
  ...runRoutes,
  ...runPartRoutes,
  ...mailRoutes,
  ...deliveryRoutes,
  ...exportRoutes,
  ...fileRoutes,
  ...waitRoutes,
  ...workspaceRoutes,
  ...knowledgeRoutes,
  ...meRoutes,
  ...memberRoutes,
  ...keyRoutes,
  ...auditRoutes,
  ...secretRoutes,
  ...connectionRoutes,
  ...toolRoutes,
  ...eventRoutes,
  ...draftRoutes,
  ...proposalRoutes,
];
