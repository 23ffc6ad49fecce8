import { type Alias, isAlias, isMap, isScalar, isSeq, type ParsedNode, type Scalar, type YAMLMap } from 'yaml';
import { isJsonObject, type Json, type JsonObject, MAX_DEPTH, MAX_VALUE_BYTES, parseJson } from '../values/json.ts';
import { MAX_DIGITS } from '../values/numbers.ts';
import { suggest } from './suggest.ts';
import { type ReportAt, TOO_DEEP, UNQUOTED_TEMPLATE } from './yaml-syntax.ts';

/** A value and where it was written. What an alias brings in points at its anchor. */
export interface Located {
  value: Json;
  offset: number;
  keyOffset?: number;
  members?: Map<string, Located>;
  /** Roughly its characters, and its levels, once aliases are expanded. */
  size: number;
  depth: number;
}

interface Reader {
  text: string;
  anchors: Map<string, Located>;
  /** What aliases have added so far. */
  expanded: number;
  report: ReportAt;
  /** Reports a fault after which nothing more can be read. */
  abort(offset: number, message: string, fix: string): never;
}

const leaf = (value: Json, offset: number): Located => ({ value, offset, size: String(value).length + 1, depth: 0 });

function collection(value: Json, offset: number, members: Map<string, Located>): Located {
  const located = { value, offset, members, size: 1, depth: 1 };
  for (const [key, { size, depth }] of members) {
    located.size += key.length + size;
    located.depth = Math.max(located.depth, depth + 1);
  }
  return located;
}

function readScalar({ value, source, range, type }: Scalar.Parsed, { text, report }: Reader): Json {
  // As in `Invoice #{{ id }}`, where the rest of the line would be dropped as a comment.
  if (type === 'PLAIN' && text.startsWith(' #{{', range[1])) report(range[0], ...UNQUOTED_TEMPLATE);
  if (typeof value !== 'number' && typeof value !== 'bigint') return value as Json;
  if (/^[-+]?0\d/.test(source)) {
    report(range[0], `${source} would lose its leading zero`, 'Put it in quotes, or remove the zero.');
  } else if (/inf|nan/i.test(source) || source.length > MAX_DIGITS) {
    report(range[0], 'This is not a number that Stepwell can hold', 'Put it in quotes.');
  } else {
    // YAML also allows +1.5, .5 and 1., which JSON spells otherwise.
    const decimal = source.replace(/^\+/, '').replace(/^(-?)\./, '$10.');
    return parseJson(typeof value === 'bigint' ? String(value) : decimal.replace(/\.(?!\d)/, ''));
  }
  return source;
}

function readAlias({ source, range: [offset] }: Alias.Parsed, reader: Reader): Located {
  const target = reader.anchors.get(source);
  if (!target) {
    const fix = suggest(source, [...reader.anchors.keys()], 'Put text that starts with "*" in quotes.');
    return reader.abort(offset, `No anchor &${source} ends before this alias`, fix);
  }
  reader.expanded += target.size;
  if (reader.expanded > MAX_VALUE_BYTES) {
    reader.abort(offset, `Aliases expand to more than ${MAX_VALUE_BYTES / 2 ** 20} MB`, 'Repeat less through aliases.');
  }
  return { ...target, offset };
}

function merge(members: Map<string, Located>, merged: Located, { report }: Reader): void {
  for (const source of Array.isArray(merged.value) ? (merged.members?.values() ?? []) : [merged]) {
    if (!isJsonObject(source.value)) report(source.offset, '`<<` merges maps only', 'Give it the alias of a map.');
    else for (const [key, member] of source.members ?? []) if (!members.has(key)) members.set(key, member);
  }
}

function readMap(map: YAMLMap.Parsed, reader: Reader): Located {
  const members = new Map<string, Located>();
  const written = new Set<string>();
  for (const { key, value } of map.items) {
    const [keyOffset] = key.range;
    if (!isScalar(key)) {
      reader.report(keyOffset, 'A key must be text', 'Put it in quotes.');
      continue;
    }
    const name = key.source;
    const member = { ...(value ? readNode(value, reader) : leaf(null, keyOffset)), keyOffset };
    if (name === '<<' && key.type === 'PLAIN') merge(members, member, reader);
    else if (name === '__proto__') reader.report(keyOffset, '"__proto__" cannot be a key', 'Rename it.');
    else if (written.has(name)) reader.report(keyOffset, `Duplicate key "${name}"`, 'Remove or rename one of them.');
    else members.set(name, member);
    written.add(name);
  }
  const object: JsonObject = Object.fromEntries([...members].map(([name, { value }]) => [name, value]));
  return collection(object, map.range[0], members);
}

function readContent(node: ParsedNode, reader: Reader): Located {
  const [offset, end] = node.range;
  if (isAlias(node)) return readAlias(node, reader);
  if (isSeq(node)) {
    const items = node.items.map((item) => readNode(item, reader));
    const values = items.map(({ value }) => value);
    return collection(values, offset, new Map(items.map((item, index) => [String(index), item])));
  }
  if (!isMap(node)) return leaf(readScalar(node, reader), offset);
  if (!node.flow || !reader.text.startsWith('{{', offset)) return readMap(node, reader);
  // Read on as if it were quoted, to find the other faults too.
  reader.report(offset, ...UNQUOTED_TEMPLATE);
  return leaf(reader.text.slice(offset, end), offset);
}

function readNode(node: ParsedNode, reader: Reader): Located {
  const located = readContent(node, reader);
  if (located.depth > MAX_DEPTH) reader.abort(located.offset, ...TOO_DEEP);
  if (node.anchor) reader.anchors.set(node.anchor, located);
  return located;
}

export function readValue(root: ParsedNode | null, source: Pick<Reader, 'text' | 'report' | 'abort'>): Located {
  return root ? readNode(root, { ...source, anchors: new Map(), expanded: 0 }) : leaf(null, 0);
}
