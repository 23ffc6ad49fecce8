import { isJsonObject, type Json, type JsonObject } from './json.ts';

/** How a file appears in a run's data. Its bytes are stored with the run. */
export type FileReference = { id: string; name: string; type: string; size: number };

export interface FileContent {
  name: string;
  type: string;
  bytes: Uint8Array;
}

export const MAX_FILE_BYTES = 30 * 1024 * 1024;

export const FILE_ID = /^file_[0-9a-f]{32}$/;

export function isFile(value: Json | undefined): value is FileReference {
  return (
    isJsonObject(value) &&
    typeof value.id === 'string' &&
    FILE_ID.test(value.id) &&
    typeof value.name === 'string' &&
    typeof value.type === 'string' &&
    typeof value.size === 'number'
  );
}

/** Every file in a value, however deep, each once. */
export function filesIn(value: Json): FileReference[] {
  const found = new Map<string, FileReference>();
  mapFiles(value, (file) => {
    found.set(file.id, file);
    return file;
  });
  return [...found.values()];
}

/** The value with something else in each file's place. Only what holds a change is copied. */
export function mapFiles(value: Json, change: (file: FileReference) => Json): Json {
  if (typeof value !== 'object') return value;
  if (isFile(value)) return change(value);
  if (Array.isArray(value)) {
    const items = value.map((item) => mapFiles(item, change));
    return items.every((item, index) => item === value[index]) ? value : items;
  }
  if (!isJsonObject(value)) return value;
  let copy: JsonObject | undefined;
  for (const key in value) {
    const member = mapFiles(value[key] as Json, change);
    if (member === value[key]) continue;
    copy ??= { ...value };
    copy[key] = member;
  }
  return copy ?? value;
}
