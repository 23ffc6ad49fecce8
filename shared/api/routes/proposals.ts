import { wishView } from '../building/views.ts';
import { type Route, rawAnswer, route } from '../route.ts';
import { contextOf, folderOf } from './drafts.ts';

export const proposalRoutes: Route[] = [
  route({
    method: 'post',
    path: '/v1/drafts-proposals',
    summary: 'Have a model write or change a draft. It answers lines of JSON, the proposal last, and saves nothing.',
    access: 'builder',
    body: wishView,
    answer: rawAnswer,
    async handle(call) {
      const { backend, config, body, request } = call;
      const folder = await folderOf(call);
      const context = await contextOf(call);
      return (await import('../building/propose.ts')).propose({ backend, config, folder, context }, body, request);
    },
  }),
];
