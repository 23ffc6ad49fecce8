import { toHex } from '@exodus/bytes/hex.js';
import { z } from 'zod';
import { anyObject } from '../../steps/fields.ts';
import { isJsonObject, type Json, type JsonObject } from '../../values/json.ts';
import { type Api, actionsOf } from '../connector.ts';
import { restUrl } from './account.ts';
import type { Settings } from './index.ts';

const action = actionsOf<Settings>();

export const scriptId = z.string().regex(/^[A-Za-z]\w{0,99}$/, 'Expected a name of letters, digits and "_"');
export const recordType = scriptId.describe('Such as invoice, vendorBill, salesOrder, customer or customrecord_x.');
const id = z.union([z.string().regex(/^-?\d{1,20}$/, 'Expected digits'), z.int()]).describe('The internal id.');
const externalId = z.string().regex(/^[\w-]{1,255}$/, 'Expected at most 255 letters, digits, "_" and "-"');
const fields = anyObject.describe('A reference is `{ id }`, and a sublist is `{ items: [...] }`.');
const replace = z.array(scriptId);

const located = z.object({ location: z.string().regex(/\/-?\d+$/) });

export const recordsUrl = (settings: Settings, type: string): string => `${restUrl(settings)}/record/v1/${type}`;

const sublistsOf = (record: JsonObject): string[] =>
  Object.entries(record).flatMap(([name, value]) => (isJsonObject(value) && Array.isArray(value.items) ? [name] : []));

const holdsList = (value: Json): boolean =>
  Array.isArray(value) || (isJsonObject(value) && Object.values(value).some(holdsList));

/** Lines are added again by each repeat, unless their sublist is replaced. */
const addsNoLines = (record: JsonObject, replaced: string[]): boolean =>
  Object.entries(record).every(([name, value]) => replaced.includes(name) || !holdsList(value));

const saveRequest = (body: JsonObject, replaced: string[]) => ({
  query: { replace: replaced.join(',') || null },
  // Otherwise a misspelt field is dropped with only a warning.
  headers: { 'x-netsuite-propertynamevalidation': 'Error' },
  body,
});

async function externalIdOf({ key }: Api<Settings>): Promise<string> {
  const digest = new Uint8Array(await crypto.subtle.digest('SHA-256', new TextEncoder().encode(key)));
  return `stepwell-${toHex(digest.slice(0, 16))}`;
}

export const getRecord = action({
  description: 'Gives one record with its sublists, by internal or external id.',
  args: z
    .strictObject({
      type: recordType,
      id: id.optional(),
      externalId: externalId.optional(),
      fields: z.array(scriptId).min(1).optional().describe('Only these body fields, and no sublists.'),
    })
    .refine((args) => (args.id === undefined) !== (args.externalId === undefined), 'Give either id or externalId'),
  summary: (args) => `Get ${args.type} ${args.id ?? args.externalId}`,
  async run(api, args) {
    const url = `${recordsUrl(api.settings, args.type)}/${args.id ?? `eid:${args.externalId}`}`;
    const query: JsonObject = args.fields ? { fields: args.fields.join(',') } : { expandSubResources: true };
    const { links: _links, ...record } = anyObject.parse((await api.read({ url, query })).body);
    return record;
  },
});

export const upsertRecord = action({
  description: 'Creates a record, or updates the one that has this external id. Gives `{ id, externalId }`.',
  args: z.strictObject({
    type: recordType,
    externalId: externalId.optional().describe('Your own key for the record. If left out, a new record is made.'),
    fields: fields.refine(
      (record) => !Object.keys(record).some((name) => /^(external)?id$/i.test(name)),
      'Give externalId beside fields, and no id',
    ),
    replace: replace.optional().describe('The sublists whose lines are replaced. By default, all that are given.'),
  }),
  dedupes: (args) => addsNoLines(args.fields, args.replace ?? sublistsOf(args.fields)),
  summary: (args) => (args.externalId ? `Create or update ${args.type} ${args.externalId}` : `Create ${args.type}`),
  async run(api, args) {
    const key = args.externalId ?? (await externalIdOf(api));
    const { headers } = await api.write({
      method: 'PUT',
      url: `${recordsUrl(api.settings, args.type)}/eid:${key}`,
      ...saveRequest(args.fields, args.replace ?? sublistsOf(args.fields)),
    });
    const { location } = located.parse(headers);
    return { id: location.slice(location.lastIndexOf('/') + 1), externalId: key };
  },
});

export const updateRecord = action({
  description: 'Changes the given fields of a record, by internal id. Gives `{ id }`.',
  args: z.strictObject({
    type: recordType,
    id,
    fields,
    replace: replace.default([]).describe('The sublists whose lines are replaced. Others keep the lines they have.'),
  }),
  dedupes: (args) => addsNoLines(args.fields, args.replace),
  summary: (args) => `Update ${Object.keys(args.fields).join(', ')} of ${args.type} ${args.id}`,
  async run(api, args) {
    const url = `${recordsUrl(api.settings, args.type)}/${args.id}`;
    await api.write({ method: 'PATCH', url, ...saveRequest(args.fields, args.replace) });
    return { id: String(args.id) };
  },
});
