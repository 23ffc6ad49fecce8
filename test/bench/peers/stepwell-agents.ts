import { chainOf } from '../host.ts';
import { AT_ONCE, MODEL, PROMPT, STEPS, TOOL, TURNS } from './job.ts';

// A fixed reply is the least that a step can do and still be an effect: a Task of its own, and journaled in a loop.
const reply = (text) => ({ type: 'respond', text });

const forEach = (concurrency) => ({
  nodes: {
    all: { type: 'forEach', items: '{{ previous }}', concurrency, start: 'one', nodes: { one: reply('{{ item }}') } },
  },
});

export const chain = { nodes: chainOf(STEPS, (at) => reply(at === 0 ? '.' : '{{ previous.replyText }}.')) };

export const loops = { 'each-1': forEach(1), [`each-${AT_ONCE}`]: forEach(AT_ONCE) };

export const watcher = {
  nodes: {
    watch: {
      type: 'agent',
      goal: PROMPT,
      userPromptTemplate: PROMPT,
      credentialId: 'model',
      model: MODEL,
      allowedTools: [`workspace.${TOOL.name}`],
      includeWorkspaceTools: false,
      maxSteps: TURNS + 2,
      next: { completed: 'done', stopped: 'done' },
    },
    done: { type: 'end' },
  },
};
