import { isScalar, stringify } from 'yaml';
import { parseYaml } from '../../../shared/definition/yaml-syntax.ts';
import { readValue } from '../../../shared/definition/yaml-value.ts';
import { messageOf } from '../../../shared/values/errors.ts';
import type { Json } from '../../../shared/values/json.ts';
import { isNumeric } from '../../../shared/values/numbers.ts';
import type { Reading } from './use-typed.ts';

/** It needs no quotes here, although it would in a file. */
const startsAsTemplate = (text: string): boolean => /^\{[{%]/.test(text);

const exactNumber = {
  tag: 'tag:yaml.org,2002:float',
  default: true,
  identify: (value: unknown) => typeof value === 'object' && isNumeric(value),
  resolve: (text: string) => text,
  stringify: ({ value }: { value?: unknown }) => String(value),
};

export function showYaml(value: Json | undefined): string {
  if (value === undefined) return '';
  if (typeof value === 'string' && startsAsTemplate(value)) return value;
  const text = stringify(value, {
    lineWidth: 0,
    aliasDuplicateObjects: false,
    // Only a single line survives losing the last line break.
    blockQuote: typeof value === 'object' ? 'literal' : false,
    customTags: (tags) => [exactNumber, ...tags],
  });
  return /[|]/.test(text) && typeof value === 'object' ? text : text.replace(/\n$/, '');
}

/** By the rules of an agent's file, so that a value has the type here that it would have there. */
export function readYaml(text: string): Reading {
  if (text.trim() === '') return { value: undefined };
  if (startsAsTemplate(text)) return { value: text };
  const abort = (_offset: number, message: string, fix: string): never => {
    throw new Error(`${message}. ${fix}`);
  };
  // A whole value in braces is read on as the template that it is.
  const report: (...fault: Parameters<typeof abort>) => void = (offset, ...words) =>
    text.startsWith('{{', offset) ? undefined : abort(offset, ...words);
  try {
    const document = parseYaml(text, abort);
    const { contents = null, comment, commentBefore } = document ?? {};
    if (isScalar(contents) && (contents.comment ?? contents.commentBefore ?? comment ?? commentBefore)) {
      return { problem: 'YAML takes what follows "#" as a comment. Put the text in quotes.' };
    }
    return { value: readValue(contents, { text, report, abort }).value };
  } catch (error) {
    return { problem: messageOf(error) };
  }
}
