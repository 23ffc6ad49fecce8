import { type Json, objectOf } from '../../../shared/values/json.ts';
import type { Slot } from './form.ts';
import { resolved, type Schema } from './schema.ts';
import { labelOf } from './words.tsx';

/** A setting of an object. The object goes with its last setting, unless it is required. */
export function settingOf(
  parent: Slot,
  key: string,
  given: Schema | undefined = parent.schema.properties?.[key],
): Slot {
  const schema = resolved(given ?? {});
  const members = objectOf(parent.value);
  const path = [...parent.path, key];
  const value = Object.hasOwn(members, key) ? members[key] : undefined;
  return {
    schema,
    path,
    value,
    label: labelOf(key),
    required: parent.schema.required?.includes(key),
    template: parent.template || schema['x-template'],
    put(next) {
      if (next !== undefined) return [{ set: path, value: next }];
      if (value === undefined) return [];
      return Object.keys(members).length === 1 && !parent.required && !parent.stays
        ? parent.put(undefined)
        : [{ remove: path }];
    },
  };
}

/** An item of a list or an entry of a map, which stays when its text is cleared: it has a button that removes it. */
export function memberOf(parent: Slot, key: string | number, schema: Schema, value: Json, label: string): Slot {
  const path = [...parent.path, key];
  const put: Slot['put'] = (next = '') => [{ set: path, value: next }];
  return { schema, path, value, label, template: parent.template, required: true, bare: true, put };
}
