import { QUERY_ERROR, StatesError } from './errors.ts';
import { type Bindings, NOT_PLAIN, plainReader } from './plain-path.ts';

type Evaluate = (bindings: Bindings) => unknown;

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function isExpression(value: unknown): value is string {
  return typeof value === 'string' && value.startsWith('{%') && value.endsWith('%}');
}

const sourceOf = (expression: string): string => expression.slice(2, -2).trim();

async function loadJsonata(source: string): Promise<Evaluate> {
  return (await import('./jsonata.ts')).compileJsonata(source);
}

async function compile(source: string): Promise<Evaluate> {
  const read = plainReader(source);
  if (!read) return loadJsonata(source);
  let full: Promise<Evaluate> | undefined;
  return (bindings) => {
    const value = read(bindings);
    if (value !== NOT_PLAIN) return value;
    full ??= loadJsonata(source);
    return full.then((evaluate) => evaluate(bindings));
  };
}

function describeFault(error: unknown): string {
  const { code, message } = error as { code?: string; message?: string };
  return code ? `${code}: ${message}` : String(message);
}

async function settle(pending: unknown, expression: string, field: string): Promise<unknown> {
  let fault = 'returned nothing (undefined).';
  try {
    const value = await pending;
    if (value !== undefined) return value;
  } catch (error) {
    fault = `threw an error during evaluation. ${describeFault(error)}`;
  }
  const subject = `The JSONata expression '${sourceOf(expression)}' specified for the field '${field}'`;
  throw new StatesError(QUERY_ERROR, `${subject} ${fault}`);
}

/** The expressions of one machine, each compiled once. A template is JSON with expressions at any depth. */
export class Templates {
  readonly #compiled = new Map<string, Evaluate>();

  async add(template: unknown): Promise<void> {
    if (typeof template === 'object' && template !== null) {
      for (const part of Object.values(template)) await this.add(part);
    } else if (isExpression(template) && !this.#compiled.has(template)) {
      if (/\$eval\s*\(/.test(template)) throw new Error('Step Functions has no $eval. Use $parse');
      const evaluate = await compile(sourceOf(template)).catch((error: unknown) => {
        throw new Error(`${template} is not JSONata. ${describeFault(error)}`);
      });
      this.#compiled.set(template, evaluate);
    }
  }

  /** Gives a promise only if JSONata has to be asked, which a compiled agent's own expressions never need. */
  fill(template: unknown, bindings: Bindings, field: string): unknown {
    if (isExpression(template)) return this.#evaluate(template, bindings, field);
    if (typeof template !== 'object' || template === null) return template;
    const filled = (Array.isArray(template) ? [...template] : { ...template }) as Record<string, unknown>;
    return this.#fillMembers(filled, Object.keys(filled), bindings, field);
  }

  #fillMembers(filled: Record<string, unknown>, keys: string[], bindings: Bindings, field: string): unknown {
    for (const [index, key] of keys.entries()) {
      const value = this.fill(filled[key], bindings, `${field}/${key}`);
      if (value instanceof Promise) {
        return value.then((settled) => {
          filled[key] = settled;
          return this.#fillMembers(filled, keys.slice(index + 1), bindings, field);
        });
      }
      filled[key] = value;
    }
    return filled;
  }

  #evaluate(expression: string, bindings: Bindings, field: string): unknown {
    const value = this.#compiled.get(expression)?.(bindings);
    if (value !== undefined && !(value instanceof Promise)) return value;
    return settle(value, expression, field);
  }
}
