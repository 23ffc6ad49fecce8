import { ArrowDown, ArrowUp, Plus, X } from 'lucide-react';
import { type MouseEvent, type ReactNode, useId } from 'react';
import { flushSync } from 'react-dom';
import type { Edit } from '../../../shared/definition/edit/index.ts';
import { ERROR, OTHERWISE } from '../../../shared/steps/step.ts';
import { type Json, objectOf } from '../../../shared/values/json.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { freeName } from '../free-name.ts';
import { type Slot, useForm } from './form.ts';
import { type ControlProps, Group } from './frame.tsx';
import { NameInput } from './name-input.tsx';
import { blankOf, kindOf, resolved, valuesOf, variantsOf } from './schema.ts';
import { Setting } from './setting.tsx';
import { memberOf } from './slots.ts';

/** What one member is called: an option of `Options`. */
function nounOf({ label, schema, path }: Slot): string {
  if (path.join() === 'writePolicy') return 'tool';
  if (kindOf(resolved(schema.items ?? {})) === 'rule') return 'rule';
  return /(?<!s)s$/.test(label) ? label.toLowerCase().replace(/s$/, '') : 'item';
}

const titleOf = (noun: string, index: number): string => `${noun.charAt(0).toUpperCase()}${noun.slice(1)} ${index + 1}`;

/** Moves the focus into the row that it adds. */
function AddButton({ noun, count, edits }: { noun: string; count: number; edits(): Edit[] }): ReactNode {
  const { readOnly, reshape } = useForm();
  if (readOnly) return count === 0 && <p className="soft">None</p>;
  function add({ currentTarget: { parentElement } }: MouseEvent): void {
    flushSync(() => reshape(edits()));
    // Where one text has become a list, the button is now the list's.
    const button = parentElement?.querySelector(':scope > .setting-add, :scope > fieldset > .setting-add');
    const control = button?.previousElementSibling?.querySelector<HTMLElement>('input, select, .cm-content');
    control?.focus();
    if (control instanceof HTMLInputElement) control.select();
  }
  return (
    <Button look="quiet" icon={Plus} className="setting-add" onClick={add}>
      Add {noun}
    </Button>
  );
}

function RemoveButton({ label, edits }: { label: string; edits: Edit[] }): ReactNode {
  const { readOnly, reshape } = useForm();
  function remove({ currentTarget }: MouseEvent): void {
    currentTarget.closest('fieldset')?.querySelector<HTMLElement>(':scope > .setting-add')?.focus();
    reshape(edits);
  }
  return !readOnly && <IconButton icon={X} label={`Remove ${label}`} onClick={remove} />;
}

const without = (slot: Slot, key: string | number, count: number): Edit[] =>
  count === 1 && !slot.required ? slot.put(undefined) : [{ remove: [...slot.path, key] }];

function MoveButtons({ slot, index, label }: { slot: Slot; index: number; label: string }): ReactNode {
  const { readOnly, edit } = useForm();
  const items = slot.value as Json[];
  const swap = (other: number): void =>
    edit([
      { set: [...slot.path, index], value: items[other] as Json },
      { set: [...slot.path, other], value: items[index] as Json },
    ]);
  if (readOnly || items.length < 2) return null;
  return (
    <>
      <IconButton icon={ArrowUp} label={`Move ${label} up`} disabled={index === 0} onClick={() => swap(index - 1)} />
      <IconButton
        icon={ArrowDown}
        label={`Move ${label} down`}
        disabled={index === items.length - 1}
        onClick={() => swap(index + 1)}
      />
    </>
  );
}

export function ListControl({ slot, tools }: ControlProps): ReactNode {
  const schema = resolved(slot.schema.items ?? {});
  const items = Array.isArray(slot.value) ? slot.value : [];
  const noun = nounOf(slot);
  const isBoxed = ['object', 'rule', 'tagged', 'map', 'list'].includes(kindOf(schema));

  function add(): Edit[] {
    const exits = items.map((item) => String(objectOf(item).exit));
    const blank = schema.required?.includes('exit') ? { exit: freeName('match', exits), value: '' } : blankOf(schema);
    return [{ set: [...slot.path, items.length], value: blank }];
  }

  function row(item: Json, index: number): ReactNode {
    const label = titleOf(noun, index);
    const control = <Setting slot={memberOf(slot, index, schema, item, label)} />;
    const remove = <RemoveButton label={label.toLowerCase()} edits={without(slot, index, items.length)} />;
    return isBoxed ? (
      <div key={index} className="setting-box">
        <div className="setting-head">
          <span className="soft">{label}</span>
          <MoveButtons slot={slot} index={index} label={label.toLowerCase()} />
          {remove}
        </div>
        {control}
      </div>
    ) : (
      <div key={index} className="setting-row">
        {control}
        {remove}
      </div>
    );
  }

  return (
    <Group slot={slot} tools={tools} shown={[...items.keys()]}>
      {items.map(row)}
      <AddButton noun={noun} count={items.length} edits={add} />
    </Group>
  );
}

/** One text, which becomes a list when a second is added. */
export function OneOrManyControl({ slot, tools }: ControlProps): ReactNode {
  const [one = {}, many] = variantsOf(slot.schema);
  const { value } = slot;
  if (Array.isArray(value)) {
    return (
      <div className="setting">
        <ListControl slot={{ ...slot, schema: { ...slot.schema, ...many } }} tools={tools} />
      </div>
    );
  }
  return (
    <div className="setting">
      <Setting slot={{ ...slot, schema: { ...one, description: slot.schema.description } }} />
      {value !== undefined && <AddButton noun="another" count={1} edits={() => slot.put([value, ''])} />}
    </div>
  );
}

export function MapControl({ slot, tools }: ControlProps): ReactNode {
  const { reshape, subject, project } = useForm();
  const list = useId();
  const schema = valuesOf(slot.schema);
  const entries = Object.entries(objectOf(slot.value));
  const keys = entries.map(([key]) => key);
  const noun = nounOf(slot);
  const namesExits = subject.type === 'branch';
  const taken = namesExits ? [...keys, ERROR, OTHERWISE] : keys;

  function add(): Edit[] {
    const [key, value] = [freeName(noun.replace(/.* /, ''), taken), blankOf(schema)];
    return [{ set: [...slot.path, key], value }];
  }

  // Keyed by place, so that a renamed entry keeps the focus.
  const row = ([key, value]: [string, Json], index: number): ReactNode => (
    <div key={index} className="setting-box">
      <div className="setting-row">
        <NameInput
          aria-label={`Name of ${noun} ${index + 1}`}
          name={key}
          list={noun === 'tool' ? list : undefined}
          schema={slot.schema.propertyNames}
          taken={taken}
          onRename={(to) => reshape([{ rename: [...slot.path, key], to }])}
        />
        <RemoveButton label={key} edits={without(slot, key, keys.length)} />
      </div>
      <Setting slot={memberOf(slot, key, schema, value, key)} />
    </div>
  );

  return (
    <Group slot={slot} tools={tools} shown={keys}>
      {noun === 'tool' && (
        <datalist id={list}>
          {project.tools?.map(({ name }) => (
            <option key={name} value={name} />
          ))}
        </datalist>
      )}
      {entries.map(row)}
      <AddButton noun={noun} count={keys.length} edits={add} />
    </Group>
  );
}
