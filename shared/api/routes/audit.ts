import { z } from 'zod';
import { AUDIT_KINDS, listAudit } from '../../workspace/audit.ts';
import { pageOf, paging, type Route, route, since } from '../route.ts';
import { isoTime } from '../views.ts';

const auditView = z.object({
  id: z.string(),
  at: z.string(),
  by: z.string().describe('An address, or `local`, `aws` or `project`.'),
  via: z.enum(['api', 'console', 'link', 'host', 'deploy']),
  keyId: z.string().nullable().describe('The id of the key that was used.'),
  action: z.string().describe('Its kind, a dot, and what was done.'),
  target: z.string(),
  details: z.record(z.string(), z.unknown()),
});
export type AuditView = z.output<typeof auditView>;

export const auditRoutes: Route[] = [
  route({
    method: 'get',
    path: '/v1/audit',
    summary: 'List who changed what, newest first.',
    access: 'owner',
    query: z.object({
      kind: z.enum(AUDIT_KINDS).optional(),
      since: since.describe('Only what happened then or later.').optional(),
      ...paging,
    }),
    answer: pageOf(auditView),
    async handle({ backend, organization, query }) {
      const { items, cursor = null } = await listAudit(backend, organization, query);
      return {
        items: items.map(({ at, keyId = null, details = {}, ...rest }) => ({
          ...rest,
          at: isoTime(at),
          keyId,
          details,
        })),
        cursor,
      };
    },
  }),
];
