import { type ReactNode, useState } from 'react';
import type { Edit } from '../../../shared/definition/edit/index.ts';
import { objectOf } from '../../../shared/values/json.ts';
import { faultsAt, type Slot, useForm } from './form.ts';
import { type ControlProps, Group } from './frame.tsx';
import { choicesOf, type Schema, tagOf, variantsOf } from './schema.ts';
import { Setting } from './setting.tsx';
import { settingOf } from './slots.ts';

/** Optional, but what most people come to set. */
const LEADING = new Set(
  `args approvers data method language script inputs rule check condition text prompt body input output cron
  timezone allowFrom description systemPrompt allowedTools fields schema access type label required`.split(/\s+/),
);
/** So few are not worth folding away. */
const FEW = 3;

/** Those of the schema, and then any others that are written, so that they can be removed. */
export function keysOf({ schema, value }: Slot, others: readonly string[] = []): string[] {
  const keys = new Set([...Object.keys(schema.properties ?? {}), ...Object.keys(objectOf(value))]);
  return [...keys].filter((key) => !others.includes(key));
}

/** Where a setting stands is decided once, so that none moves while it is being filled or cleared. */
export function Settings({ slot, keys }: { slot: Slot; keys: string[] }): ReactNode {
  const form = useForm();
  const [filledAtFirst] = useState(() => Object.keys(objectOf(slot.value)));
  const [opened, setOpened] = useState(false);
  const all = keys.map((key) => ({ key, setting: settingOf(slot, key) }));
  const first = all.filter(({ key, setting }) => setting.required || filledAtFirst.includes(key));
  const others = all.filter((each) => !first.includes(each));
  const isUsual = (key: string): boolean => LEADING.has(key) && !(key === 'script' && filledAtFirst.includes('file'));
  const usual = others.filter(({ key }) => !form.readOnly && (keys.length <= FEW || isUsual(key)));
  const rest = others.filter((each) => !usual.includes(each));

  const notable = rest.filter(({ setting }) => setting.value !== undefined || faultsAt(form, setting.path).length > 0);
  const [noted, setNoted] = useState(0);
  if (notable.length !== noted) {
    setNoted(notable.length);
    if (notable.length > noted) setOpened(true);
  }

  const control = ({ key, setting }: (typeof all)[number]): ReactNode => <Setting key={key} slot={setting} />;
  return (
    <>
      {[...first, ...usual].map(control)}
      {rest.length > 0 && (
        <details open={opened} onToggle={({ currentTarget }) => setOpened(currentTarget.open)}>
          <summary>More settings</summary>
          {opened && <div className="settings">{rest.map(control)}</div>}
        </details>
      )}
    </>
  );
}

export function ObjectControl({ slot, tools }: ControlProps): ReactNode {
  const keys = keysOf(slot);
  return (
    <Group slot={slot} tools={tools} shown={keys}>
      {keys.length > 0 && (
        <div className={slot.bare ? 'settings' : 'settings inner'}>
          <Settings slot={slot} keys={keys} />
        </div>
      )}
    </Group>
  );
}

/** A choice of variant, and that variant's settings. Changing it drops those that the new one does not take. */
export function TaggedControl({ slot, tools }: ControlProps): ReactNode {
  const tag = tagOf(slot.schema) as string;
  const variants = variantsOf(slot.schema);
  const members = objectOf(slot.value);
  const tagsOf = (variant: Schema): unknown[] => choicesOf(variant.properties?.[tag]) ?? [];
  const variantFor = (name: unknown): Schema => variants.find((variant) => tagsOf(variant).includes(name)) ?? {};
  const chosen = { ...slot, schema: variantFor(members[tag]) };
  const keys = keysOf(chosen, [tag]);
  const choice = settingOf(slot, tag, { enum: variants.flatMap(tagsOf) as string[] });
  const put: Slot['put'] = (name) => {
    const dropped = Object.keys(members).filter((key) => key !== tag && !variantFor(name).properties?.[key]);
    return [...choice.put(name), ...dropped.map((key): Edit => ({ remove: [...slot.path, key] }))];
  };
  return (
    <Group slot={slot} tools={tools} shown={[tag, ...keys]}>
      <div className="settings inner">
        <Setting slot={{ ...choice, required: true, put }} />
        <Settings slot={chosen} keys={keys} />
      </div>
    </Group>
  );
}
