import { z } from 'zod';
import { statisticsOf } from '../../runs/statistics.ts';
import { offsetsOf } from '../../values/recurrence.ts';
import { readAgent } from '../../workspace/agents.ts';
import { statisticsView } from '../agent-views.ts';
import { type Route, route } from '../route.ts';
import { isoTime } from '../views.ts';

function isZone(name: string): boolean {
  try {
    offsetsOf(name);
    return true;
  } catch {
    return false;
  }
}

export const statisticsRoutes: Route[] = [
  route({
    method: 'get',
    path: '/v1/agents/{agent}/statistics',
    summary: "Count an agent's runs, failures, time and model cost, by day or, for one day, by hour.",
    access: 'viewer',
    tie: 'agent',
    query: z.object({
      days: z.coerce.number().int().min(1).max(30).default(7),
      timezone: z.string().max(64).refine(isZone, 'Expected a zone such as Europe/Paris').default('UTC'),
    }),
    answer: statisticsView,
    async handle({ backend, organization, param, query }) {
      const { name } = await readAgent(backend, organization, param('agent'));
      const { total, periods, seenSince } = await statisticsOf(backend, organization, name, query);
      return {
        total,
        periods: periods.map(({ from, ...figures }) => ({ from: isoTime(from), ...figures })),
        seenSince: seenSince === undefined ? null : isoTime(seenSince),
      };
    },
  }),
];
