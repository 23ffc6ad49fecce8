import { type ReactNode, useState } from 'react';
import type { Edit } from '../../../shared/definition/edit/index.ts';
import { ERROR } from '../../../shared/steps/step.ts';
import { type Json, type JsonObject, objectOf } from '../../../shared/values/json.ts';
import { type Slot, useForm } from './form.ts';
import { type ControlProps, Frame, Group } from './frame.tsx';
import { NameInput } from './name-input.tsx';
import { Setting } from './setting.tsx';
import { settingOf } from './slots.ts';
import { labelOf } from './words.tsx';

const GROUPS: Record<string, string> = { all: 'All of these rules', any: 'Any of these rules' };
const isGroup = (test: string): boolean => Object.hasOwn(GROUPS, test);

/** Keeps as much of the rule as the new test can use. */
function retest(slot: Slot, from: string, to: string): Edit[] {
  const { exit, ...rule } = objectOf(slot.value);
  const replace = (next: JsonObject): Edit[] => slot.put(exit === undefined ? next : { exit, ...next });
  if (isGroup(to) && !isGroup(from)) return replace({ [to]: [{ value: '', ...rule }] });
  if (isGroup(from) && !isGroup(to)) {
    const first = objectOf([rule[from]].flat()[0]);
    return replace({ value: first.value ?? '', [to]: first[to] ?? (to === 'exists' ? true : '') });
  }
  const dropped = settingOf({ ...slot, required: true }, from).put(undefined);
  if (to === 'exists') return [...settingOf(slot, to).put(true), ...dropped];
  return from === 'exists' || !(from in rule) ? dropped : [{ rename: [...slot.path, from], to }];
}

function Exit({ slot }: { slot: Slot }): ReactNode {
  const { reshape } = useForm();
  return (
    <Frame slot={slot}>
      {(control) => (
        <NameInput
          {...control}
          name={String(slot.value ?? '')}
          schema={slot.schema}
          taken={[ERROR]}
          onRename={(name: Json) => reshape(slot.put(name))}
        />
      )}
    </Frame>
  );
}

export function RuleControl({ slot, tools }: ControlProps): ReactNode {
  const { readOnly, edit } = useForm();
  const rule = objectOf(slot.value);
  const tests = Object.keys(slot.schema.properties ?? {}).filter((key) => key !== 'value' && key !== 'exit');
  const written = tests.find((key) => key in rule);
  // A test is written only with its operand, so until there is one the choice is kept here.
  const [test, setTest] = useState(written ?? 'equals');
  const shown = written ?? (isGroup(test) && 'value' in rule ? 'equals' : test);
  if (shown !== test) setTest(shown);
  const hasExit = slot.schema.properties?.exit !== undefined;
  const own = [test, ...(isGroup(test) ? [] : ['value']), ...(hasExit ? ['exit'] : [])];
  const strays = Object.keys(rule).filter((key) => !own.includes(key));
  const value = settingOf(slot, 'value', {});
  const operand = settingOf(slot, test);

  function choose(next: string): void {
    setTest(next);
    edit(retest(slot, test, next));
  }

  return (
    <Group slot={slot} tools={tools} shown={[...own, ...strays]}>
      <div className={slot.bare ? 'settings close' : 'settings close inner'}>
        {hasExit && <Exit slot={settingOf(slot, 'exit')} />}
        {!isGroup(test) && <Setting slot={slot.bare && value.value === '' ? { ...value, value: undefined } : value} />}
        <select aria-label="Test" value={test} disabled={readOnly} onChange={({ target }) => choose(target.value)}>
          {tests.map((name) => (
            <option key={name} value={name}>
              {GROUPS[name] ?? labelOf(name)}
            </option>
          ))}
        </select>
        <Setting key={test} slot={{ ...operand, label: 'Operand', bare: isGroup(test) }} />
        {strays.map((key) => (
          <Setting key={key} slot={settingOf(slot, key)} />
        ))}
      </div>
    </Group>
  );
}
