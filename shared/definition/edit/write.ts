import type { Scalar } from 'yaml';
import { isJsonObject, type Json, type JsonObject, stringifyJson } from '../../values/json.ts';
import type { Style } from './style.ts';
import { blockText, inlineText } from './write-text.ts';

/** A member of a map, or with no key an item of a list. */
export interface Member {
  key?: string | undefined;
  value: Json;
}

export interface Pen extends Style {
  /** Off where the lines around would be read as part of block text. */
  blocks: boolean;
  /** A member that is being moved, and its lines as they were written, less their margin. */
  carried?: (Member & { lines: string[] }) | undefined;
}

const SHORT_LINE = 80;

export const isNested = (value: Json | undefined): value is Json[] | JsonObject =>
  Array.isArray(value) || isJsonObject(value);

export function membersOf(value: Json): Member[] {
  if (Array.isArray(value)) return value.map((item) => ({ value: item }));
  return isJsonObject(value) ? Object.entries(value).map(([key, member]) => ({ key, value: member })) : [];
}

export const writeKey = (key: string, pen: Pen, was?: Scalar.Type): string =>
  pen.json ? JSON.stringify(key) : inlineText(key, true, was);

export function writeScalar(value: Json, pen: Pen, inFlow: boolean, was?: Scalar.Type): string {
  return typeof value === 'string' && !pen.json ? inlineText(value, inFlow, was) : stringifyJson(value);
}

/** In brackets: on one line, or given the `margin` of its line, a member to a line. */
export function writeFlow(value: Json, pen: Pen, margin?: string): string {
  if (!isNested(value)) return writeScalar(value, pen, true);
  const [open, close] = Array.isArray(value) ? '[]' : '{}';
  const inner = margin === undefined ? undefined : margin + pen.step;
  const parts = membersOf(value).map((member) => writeFlowMember(member, pen, inner));
  if (parts.length === 0) return `${open}${close}`;
  if (inner !== undefined) return `${open}\n${inner}${parts.join(`,\n${inner}`)}\n${margin}${close}`;
  const padding = Array.isArray(value) || pen.tight ? '' : ' ';
  return `${open}${padding}${parts.join(pen.tight ? ',' : ', ')}${padding}${close}`;
}

export function writeFlowMember({ key, value }: Member, pen: Pen, margin?: string): string {
  const written = writeFlow(value, pen, margin);
  return key === undefined ? written : `${writeKey(key, pen)}:${pen.tight ? '' : ' '}${written}`;
}

/** People put wiring, and short lists of names, in brackets. */
function fitsBrackets({ key, value }: Member, pen: Pen, margin: string): boolean {
  const members = membersOf(value);
  if (members.length === 0) return true;
  if (!Array.isArray(value) && key !== 'next') return false;
  if (members.some((each) => isNested(each.value) || String(each.value).includes('\n'))) return false;
  return margin.length + writeFlowMember({ key, value }, pen).length <= SHORT_LINE;
}

/** Block text that keeps its empty last lines would take in one more. */
const gapAfter = (written: string): string => (written.endsWith('\n') ? '\n' : '\n\n');

/** Starts at the first key or dash. `spaced` sets apart the members that take several lines. */
export function writeBlock(value: Json, pen: Pen, margin: string, spaced: boolean): string {
  const parts = membersOf(value).map((member) => writeMember(member, pen, margin));
  const gapAt = (index: number): string =>
    spaced && parts[index]?.includes('\n') ? gapAfter(parts[index - 1] ?? '') : '\n';
  return parts.map((part, index) => (index === 0 ? part : gapAt(index) + margin + part)).join('');
}

/** What follows the colon or dash of a member whose key or dash is at `margin`. */
export function writeAfterHead(member: Member, pen: Pen, margin: string): string {
  const { key, value } = member;
  if (!isNested(value)) {
    const long = pen.blocks && typeof value === 'string' && value.includes('\n');
    const step = key === undefined ? '  ' : pen.step;
    return ` ${(long && blockText(value, { margin, step })) || writeScalar(value, pen, false)}`;
  }
  if (fitsBrackets(member, pen, margin)) return ` ${writeFlow(value, pen)}`;
  if (key === undefined) return ` ${writeBlock(value, pen, `${margin}  `, false)}`;
  const inner = margin + (Array.isArray(value) ? pen.listStep : pen.step);
  return `\n${inner}${writeBlock(value, pen, inner, key === 'nodes' && margin === '')}`;
}

/** Starts at its key or dash, which is at `margin`. */
export function writeMember(member: Member, pen: Pen, margin: string): string {
  const { carried } = pen;
  if (carried && carried.value === member.value && carried.key === member.key) {
    return carried.lines.map((line, index) => (index === 0 || line === '' ? line : margin + line)).join('\n');
  }
  return `${member.key === undefined ? '-' : `${writeKey(member.key, pen)}:`}${writeAfterHead(member, pen, margin)}`;
}
