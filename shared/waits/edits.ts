import type { Platform } from '../platform/ports.ts';
import { messageOf, Refusal } from '../values/errors.ts';
import { FieldRefusal } from '../values/form/answer.ts';
import { readEdits } from '../values/form/edit.ts';
import { checkValue, type Json, type JsonObject, preview, stringifyJson } from '../values/json.ts';
import { schemaFaults } from '../values/schema.ts';
import { unpack } from '../workspace/packed.ts';
import type { Wait } from './wait.ts';

const MAX_EDITS = 10;

/** Of the old and the new values together, which the history keeps. */
export const MAX_EDIT_BYTES = 128 * 1024;

export interface Edit {
  before: JsonObject;
  after: JsonObject;
  data: JsonObject;
}

async function checkWhole({ blobs }: Platform, { schema, edits }: Wait, { before, after, data }: Edit): Promise<void> {
  if (edits.length >= MAX_EDITS) {
    throw new Refusal(
      'conflict',
      `This request has been edited ${MAX_EDITS} times. Approve it as it is, or reject it.`,
    );
  }
  if (Buffer.byteLength(stringifyJson([before, after])) > MAX_EDIT_BYTES) {
    throw new Refusal('too_large', 'The old and new values of an edit may take 128 KB. Reject the request instead.');
  }
  try {
    checkValue(data);
  } catch (error) {
    throw new Refusal('too_large', messageOf(error));
  }
  const faults = schema ? await schemaFaults(await unpack(blobs, schema), data) : [];
  if (faults.length > 0) throw new Refusal('invalid', `The tool would not take these arguments: ${faults.join('; ')}`);
}

/** Undefined if what was given changes nothing. */
export async function checkEdit(platform: Platform, wait: Wait, given: JsonObject = {}): Promise<Edit | undefined> {
  const keys = Object.keys(given);
  if (keys.length === 0) return undefined;
  const stray = keys.find((key) => !wait.editable.includes(key));
  if (stray !== undefined) {
    const others =
      wait.editable.length > 0 ? `These can: ${wait.editable.join(', ')}.` : 'Nothing in this request can.';
    throw new Refusal('invalid', `${preview(stray)} cannot be edited. ${others}`);
  }
  const data = (await unpack(platform.blobs, wait.data)) as JsonObject;
  const { changed: after, faults } = readEdits(data, Object.entries(given));
  if (faults.size > 0) throw new FieldRefusal(faults);
  if (Object.keys(after).length === 0) return undefined;
  const before = Object.fromEntries(Object.keys(after).map((key) => [key, data[key] as Json]));
  const edit = { before, after, data: { ...data, ...after } };
  await checkWhole(platform, wait, edit);
  return edit;
}
