import { z } from 'zod';
import { anyValue } from '../../steps/fields.ts';
import { address } from '../../steps/people.ts';
import { Refusal } from '../../values/errors.ts';
import { noteView } from '../../waits/history.ts';
import { listInbox } from '../../waits/inbox.ts';
import { powersOf } from '../../waits/powers.ts';
import { reassign } from '../../waits/reassign.ts';
import { type Ballot, castVote, whyBarred } from '../../waits/vote.ts';
import { isAsked, listOpenWaits, readWait, type Wait } from '../../waits/wait.ts';
import { keepWithinLimit } from '../agent-limit.ts';
import { authorize, authorOf, type Principal } from '../auth.ts';
import { presentProgress, presentWait } from '../present-wait.ts';
import { type Call, pageOf, paging, type Route, route } from '../route.ts';
import { type WaitView, waitProgressView, waitView } from '../views.ts';

const remarks = {
  comment: z.string().optional(),
  dataHash: z.string().optional().describe('Of the data that was shown. The answer is refused if it has changed.'),
};

const HOW_TO_BE_NAMED = "Use the emailed link or a member's key, or `--as EMAIL` on the embedded host.";

async function mayOf(call: Call<unknown, unknown>, wait: Wait): Promise<WaitView['may']> {
  const { backend, config, email, role } = call;
  return email === undefined ? undefined : powersOf(backend, config, wait, { by: email, asOwner: role === 'owner' });
}

async function presentWhole(call: Call<unknown, unknown>, wait: Wait): Promise<WaitView> {
  const [view, may] = await Promise.all([presentWait(call.backend, wait, 'whole'), mayOf(call, wait)]);
  return { ...view, may };
}

async function readPermitted(call: Call<unknown, unknown>): Promise<Wait> {
  const { backend, organization, config, email, param } = call;
  const { value: wait } = await readWait(backend, organization, param('id'));
  if (email === undefined || !isAsked(wait, email) || whyBarred(config, wait, email)) authorize(call, 'viewer');
  return wait;
}

async function vote(call: Call<unknown, unknown>, ballot: Omit<Ballot, 'by' | 'via'>): Promise<WaitView> {
  const { backend, organization, email, embedded, param } = call;
  if (email === undefined && !(embedded && ballot.decision === 'answer')) {
    throw new Refusal('invalid', `A decision is made by a named person. ${HOW_TO_BE_NAMED}`);
  }
  const wait = await castVote(backend, organization, param('id'), { ...ballot, ...authorOf(call) });
  return presentWhole(call, wait);
}

function inboxOwner({ email }: Principal): string {
  if (email === undefined) throw new Refusal('invalid', `An inbox belongs to a named person. ${HOW_TO_BE_NAMED}`);
  return email;
}

export const waitRoutes: Route[] = [
  route({
    method: 'get',
    path: '/v1/waits',
    summary: 'List open waits, oldest first.',
    access: 'named',
    tie: 'handler',
    query: z.object({
      run: z
        .string()
        .regex(/^\w{1,64}$/)
        .optional(),
      mine: z.enum(['true', 'false']).optional().describe('Only those that the caller has yet to answer.'),
      ...paging,
    }),
    answer: pageOf(waitView),
    async handle(call) {
      const { backend, organization, query } = call;
      if (query.mine !== 'true') authorize(call, 'viewer');
      const { items, cursor = null } = await (query.mine === 'true'
        ? listInbox(backend, organization, inboxOwner(call), query)
        : listOpenWaits(backend, organization, query));
      const reached = await keepWithinLimit(call, items);
      return { items: await Promise.all(reached.map((wait) => presentWait(backend, wait, 'listed'))), cursor };
    },
  }),
  route({
    method: 'get',
    path: '/v1/waits/{id}',
    summary: 'Read a wait, open or closed, with its history. This is recorded as a view.',
    access: 'named',
    tie: 'wait',
    answer: waitView,
    async handle(call) {
      const wait = await readPermitted(call);
      if (call.request.method !== 'HEAD') await noteView(call.backend, wait, authorOf(call));
      return presentWhole(call, wait);
    },
  }),
  route({
    method: 'get',
    path: '/v1/waits/{id}/progress',
    summary: 'Read how a wait stands, without its data. This is not recorded, so it may be polled.',
    access: 'named',
    tie: 'wait',
    answer: waitProgressView,
    async handle(call) {
      const wait = await readPermitted(call);
      const [view, may] = await Promise.all([presentProgress(call.backend, wait), mayOf(call, wait)]);
      return { ...view, may };
    },
  }),
  route({
    method: 'post',
    path: '/v1/waits/{id}/approve',
    summary: 'Approve, as one of the named approvers.',
    access: 'named',
    tie: 'wait',
    body: z.strictObject({
      ...remarks,
      edits: z
        .record(z.string(), anyValue)
        .optional()
        .describe('New values for `editable` keys. A change clears earlier votes.'),
    }),
    answer: waitView,
    handle: (call) => vote(call, { ...call.body, decision: 'approve' }),
  }),
  route({
    method: 'post',
    path: '/v1/waits/{id}/reject',
    summary: 'Reject, as one of the named approvers.',
    access: 'named',
    tie: 'wait',
    body: z.strictObject(remarks),
    answer: waitView,
    handle: (call) => vote(call, { ...call.body, decision: 'reject' }),
  }),
  route({
    method: 'post',
    path: '/v1/waits/{id}/reassign',
    summary: "Give your place to a member or, as an owner, anyone's.",
    access: 'named',
    tie: 'wait',
    body: z.strictObject({
      to: address,
      from: address
        .optional()
        .describe('If left out: the caller, or for an owner the only person who has yet to answer.'),
    }),
    answer: waitView,
    async handle(call) {
      const { backend, organization, role, param, body } = call;
      const request = { ...body, ...authorOf(call), asOwner: role === 'owner' };
      return presentWhole(call, await reassign(backend, organization, param('id'), request));
    },
  }),
  route({
    method: 'post',
    path: '/v1/waits/{id}/answer',
    summary: 'Answer a question, as one of those asked. The first answer wins.',
    access: 'named',
    tie: 'wait',
    body: z.strictObject({
      answer: anyValue.describe("Text, or an object with a value for each of the question's fields."),
    }),
    answer: waitView,
    handle: (call) => vote(call, { decision: 'answer', result: call.body.answer }),
  }),
  route({
    method: 'post',
    path: '/v1/waits/{id}/resolve',
    summary: 'Say what became of an unknown write.',
    access: 'operator',
    tie: 'wait',
    body: z.strictObject({
      decision: z.enum(['happened', 'resend', 'fail']),
      result: anyValue.optional().describe('With `happened`: what the destination answered.'),
      ...remarks,
    }),
    answer: waitView,
    handle: (call) => vote(call, call.body),
  }),
];
