export interface Bindings {
  variables: Record<string, unknown>;
  states: { input: unknown; result: unknown; errorOutput: unknown; context: object };
}

type Reader = (bindings: Bindings) => unknown;

/** The data has a shape, such as a list, for which JSONata has rules of its own. */
export const NOT_PLAIN: unique symbol = Symbol('not plain');

const COMPARISON = /^([^"]+?) *= *"([^"\\]*)"$/;
const PATH = /^(?:\$states|\$parse\((.+)\))((?:\.[A-Za-z_]\w*)*)$/;
const KEYWORDS = new Set(['true', 'false', 'null', 'and', 'or', 'in', 'function']);
/** JSONata takes an object with one of these for a function or a sequence. */
const MARKERS = ['_jsonata_function', '_jsonata_lambda', 'sequence', 'keepSingleton', 'tupleStream', 'cons'];

function plain(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  return Array.isArray(value) || MARKERS.some((marker) => marker in value) ? NOT_PLAIN : value;
}

function field(value: unknown, name: string): unknown {
  if (value === NOT_PLAIN) return value;
  if (typeof value !== 'object' || value === null) return undefined;
  return plain((value as Record<string, unknown>)[name]);
}

function parsed(text: unknown): unknown {
  try {
    return typeof text === 'string' ? plain(JSON.parse(text)) : NOT_PLAIN;
  } catch {
    return NOT_PLAIN;
  }
}

function pathReader(source: string): Reader | undefined {
  const [matched, argument, steps = ''] = PATH.exec(source) ?? [];
  const names = steps.split('.').slice(1);
  if (!matched || names.some((name) => KEYWORDS.has(name) || name in Object.prototype)) return undefined;
  if (argument === undefined && names.length === 0) return undefined;
  if (argument === undefined) return (bindings) => names.reduce(field, bindings.states);
  const text = pathReader(argument);
  return (
    text && ((bindings) => ('parse' in bindings.variables ? NOT_PLAIN : names.reduce(field, parsed(text(bindings)))))
  );
}

/** Reads paths from `$states`, `$parse` of them, and their comparison with a string, without loading JSONata. */
export function plainReader(source: string): Reader | undefined {
  const [, left, text] = COMPARISON.exec(source) ?? [];
  if (left === undefined) return pathReader(source);
  const read = pathReader(left);
  if (!read) return undefined;
  return (bindings) => {
    const value = read(bindings);
    return value === NOT_PLAIN ? value : value === text;
  };
}
