import { z } from 'zod';
import type { Page, Platform } from '../../platform/ports.ts';
import { slug } from '../../steps/fields.ts';
import { listDeliveries, type NotedDelivery } from '../../workspace/deliveries.ts';
import { pageOf, paging, type Route, route } from '../route.ts';
import { isoTime } from '../views.ts';

const SCAN_PAGE = 200;
const MAX_SCANNED_PAGES = 10;

const deliveryView = z.object({
  id: z.string(),
  at: z.string(),
  agent: z.string(),
  channel: z.string(),
  outcome: z.enum(['refused', 'dropped', 'held', 'unanswered']),
  code: z.string(),
  reason: z.string(),
  source: z.string().nullable().describe('The sender, or its id for the delivery.'),
});
export type DeliveryView = z.output<typeof deliveryView>;

const query = z.object({ agent: slug.optional(), ...paging });

/** The search is bounded, so a page may be short and still have a cursor. */
async function findDeliveries(
  platform: Platform,
  organization: string,
  { agent, limit, cursor }: z.output<typeof query>,
): Promise<Page<NotedDelivery>> {
  if (agent === undefined) return listDeliveries(platform, organization, { cursor, limit });
  const items: NotedDelivery[] = [];
  for (let scanned = 0; scanned < MAX_SCANNED_PAGES; scanned++) {
    const page = await listDeliveries(platform, organization, { cursor, limit: SCAN_PAGE });
    items.push(...page.items.filter((note) => note.agent === agent));
    if (items.length > limit) return { items: items.slice(0, limit), cursor: items[limit - 1]?.id };
    cursor = page.cursor;
    if (cursor === undefined) break;
  }
  return { items, cursor };
}

export const deliveryRoutes: Route[] = [
  route({
    method: 'get',
    path: '/v1/deliveries',
    summary: 'List what came to a trigger and was refused, dropped or left unanswered, newest first.',
    access: 'viewer',
    query,
    answer: pageOf(deliveryView),
    async handle({ backend, organization, query }) {
      const { items, cursor = null } = await findDeliveries(backend, organization, query);
      return { items: items.map((note) => ({ ...note, at: isoTime(note.at), source: note.source ?? null })), cursor };
    },
  }),
];
