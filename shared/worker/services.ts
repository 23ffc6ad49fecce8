import { replyFrom } from '../channels/replies.ts';
import { lazy } from '../platform/lazy.ts';
import type { Services } from '../steps/services.ts';
import { awaitApproval } from '../waits/approval.ts';
import { awaitAnswer } from '../waits/question.ts';
import { sleep } from '../waits/timer.ts';
import type { Container } from './containers/body.ts';
import { branches, each } from './containers/each.ts';
import { repeat } from './containers/repeat.ts';

// These bring the schemas of every connection and tool, which a function that runs neither should not build.
const loadLoop = lazy(() => import('../loop/converse.ts'));
const loadTools = lazy(() => import('../tools/call.ts'));

export function servicesFor(container: Container): Services {
  const { place } = container;
  let calls = 0;
  return {
    work: async (request) => (await loadLoop()).work(place, request),
    converse: async (request) => (await loadLoop()).converse(place, request),
    callTool: async (call) => {
      const part = `call[${calls++}]`;
      return (await loadTools()).callTool(place, part, call);
    },
    approve: (request) => awaitApproval(place, 'approval', request),
    ask: (question) => awaitAnswer(place, 'question', question),
    reply: (text) => replyFrom(place, text),
    sleep: (until) => sleep(place, until),
    each: (loop) => each(container, loop),
    repeat: (loop) => repeat(container, loop),
    branches: () => branches(container),
  };
}
