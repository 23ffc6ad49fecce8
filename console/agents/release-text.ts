import type { AgentNode, Scope } from '../../shared/definition/agent.ts';
import type { Bundle } from '../../shared/definition/release.ts';
import { isJsonObject, stringifyJson } from '../../shared/values/json.ts';
import { mapValues } from '../map-values.ts';

// A release as text to read and compare, laid out like an agent's file. It is not meant to be loaded again.

const scopeOf = ({ start, nodes }: Scope): object => ({ start, nodes: mapValues(nodes, nodeOf) });

function nodeOf({ type, settings, scopes, next }: AgentNode): object {
  const bodies = scopes && mapValues(scopes, scopeOf);
  const inside = bodies && (type === 'parallel' ? { branches: bodies } : Object.values(bodies)[0]);
  return { type, ...settings, ...inside, next: Object.keys(next).length > 0 ? next : undefined };
}

function bundleOf({ agent, skills, children }: Bundle): object {
  const { name, description, trigger, start: _start, nodes, ...settings } = agent;
  return {
    ...{ name, description, ...settings, trigger, nodes: mapValues(nodes, nodeOf), skills },
    'child agents': children && mapValues(children, ({ bundle }) => bundleOf(bundle)),
  };
}

/** Quotes tell text from what it could be taken for, so that `"1"` and `1` differ. */
const PLAIN = /^(?!(?:true|false|null)$)[\p{L}_/$](?:.*\S)?$/u;
const scalar = (value: unknown): string =>
  typeof value === 'string' && PLAIN.test(value) && !value.includes(': ') ? value : stringifyJson(value);

function partsOf(value: unknown): [label: string, value: unknown][] {
  if (Array.isArray(value)) return value.map((item) => ['-', item]);
  const entries = isJsonObject(value) ? Object.entries(value) : [];
  return entries.filter(([, inner]) => inner !== undefined).map(([key, inner]) => [`${scalar(key)}:`, inner]);
}

function write(value: unknown, margin: string): string[] {
  return partsOf(value).flatMap(([label, inner]) => {
    const head = margin + label;
    if (typeof inner === 'string' && inner.includes('\n')) {
      const lines = inner.replace(/\n$/, '').replaceAll('\r', '\\r').split('\n');
      return [`${head} ${inner.endsWith('\n') ? '|' : '|-'}`, ...lines.map((line) => `${margin}  ${line}`)];
    }
    const [first, ...rest] = write(inner, `${margin}  `);
    if (first === undefined) return `${head} ${scalar(inner)}`;
    return label === '-' ? [`${head} ${first.trimStart()}`, ...rest] : [head, first, ...rest];
  });
}

export const releaseText = (bundle: Bundle): string => `${write(bundleOf(bundle), '').join('\n')}\n`;
