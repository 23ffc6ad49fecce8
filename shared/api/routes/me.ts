import { z } from 'zod';
import { Refusal } from '../../values/errors.ts';
import { endSession } from '../../waits/sessions.ts';
import { type Route, route } from '../route.ts';
import { meView } from '../views.ts';

export const meRoutes: Route[] = [
  route({
    method: 'get',
    path: '/v1/me',
    summary: 'Say who the caller is.',
    access: 'viewer',
    tie: 'handler',
    answer: meView,
    handle: async ({ backend, organization, email, role }) => ({
      organization,
      email: email ?? null,
      role: role ?? null,
      editable: backend.projectFiles !== undefined,
    }),
  }),
  route({
    method: 'delete',
    path: '/v1/session',
    summary: "Sign out: end the browser's session, and every copy of its cookie.",
    access: 'viewer',
    answer: z.object({ ended: z.literal(true) }),
    async handle({ backend, session }) {
      if (!session) throw new Refusal('invalid', 'This request has no session. `stepwell keys revoke` ends a key.');
      await endSession(backend, session);
      return { ended: true as const };
    },
  }),
];
