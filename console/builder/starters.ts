import type { JsonObject } from '../../shared/values/json.ts';

/** The id that a new step gets where its type would make a poor one, and what it needs to be drawn. */
const STEPS: Record<string, { id?: string; settings?: JsonObject }> = {
  code: { settings: { script: 'export function main(inputs) {\n  return inputs;\n}\n' } },
  decision: { settings: { rules: [{ exit: 'matched', value: '{{ previous }}', equals: true }] } },
  branch: { settings: { options: {} } },
  http: { settings: { method: 'GET' } },
  forEach: { id: 'each', settings: { items: '{{ previous }}', nodes: {} } },
  while: { id: 'repeat', settings: { nodes: {} } },
  parallel: { settings: { branches: { first: { nodes: {} }, second: { nodes: {} } } } },
  note: { settings: { text: '' } },
};

/** What the library offers. */
export interface Starter {
  kind: 'trigger' | 'step';
  id: string;
  node: JsonObject;
}

export const triggerStarter = (type: string): Starter => ({ kind: 'trigger', id: type, node: { type } });

export const stepStarter = (type: string): Starter => ({
  kind: 'step',
  id: STEPS[type]?.id ?? type,
  node: { type, ...STEPS[type]?.settings },
});

export const toolStarter = (tool: string): Starter => ({
  kind: 'step',
  id: tool
    .slice(tool.indexOf('.') + 1)
    .replace(/[^\w-]/g, '_')
    .replace(/^(?=[\d-])/, '_')
    .slice(0, 50),
  node: { type: 'action', tool },
});

export const newAgentText = (name: string): string =>
  `name: ${/^\d|^(true|false|null)$/i.test(name) ? JSON.stringify(name) : name}\n\ntrigger:\n  type: manual\n\nnodes: {}\n`;
