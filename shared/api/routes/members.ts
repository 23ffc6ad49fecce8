import { z } from 'zod';
import { ROLES } from '../../values/members.ts';
import { pageOf, type Route, route } from '../route.ts';

const memberView = z.object({ email: z.string(), role: z.enum(ROLES) });
export type MemberView = z.output<typeof memberView>;

export const memberRoutes: Route[] = [
  route({
    method: 'get',
    path: '/v1/members',
    summary: 'List the members, who are set in stepwell.yaml.',
    access: 'viewer',
    answer: pageOf(memberView),
    handle: async ({ config }) => ({ items: config.members.map(({ email, role }) => ({ email, role })), cursor: null }),
  }),
];
