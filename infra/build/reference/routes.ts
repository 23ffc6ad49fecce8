import { z } from 'zod';
import type { Route } from '../../../shared/api/route.ts';
import { ROUTES } from '../../../shared/api/routes/index.ts';
import type { Block } from './definitions.ts';
import { code, markdownTable } from './table.ts';

function keysOf(schema: z.ZodType): string {
  const { properties = {}, required = [] } = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
  return Object.keys(properties)
    .map((key) => (required.includes(key) ? key : `${key}?`))
    .join(', ');
}

function rowOf({ method, path, access, tie, query, body, takesBytes, summary }: Route): string[] {
  const takes = [query && code(keysOf(query)), body && code(`{ ${keysOf(body)} }`), takesBytes && 'bytes'];
  return [
    code(`${method.toUpperCase()} ${path}`),
    access + (tie ? ' ‡' : ''),
    takes.filter(Boolean).join(', '),
    summary,
  ];
}

export function routeBlocks(): Block[] {
  const sorted = ROUTES.toSorted((one, other) => Number(one.path > other.path) - Number(one.path < other.path));
  return [['routes', markdownTable(['Route', 'Role', 'Takes', 'Does'], sorted.map(rowOf))]];
}
