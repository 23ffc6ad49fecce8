import type { ReactNode } from 'react';
import { FIELD_TYPES } from '../../../shared/values/form/fields.ts';
import { asText, type Json, typeName } from '../../../shared/values/json.ts';
import { isNumeric } from '../../../shared/values/numbers.ts';
import { CodeEditor, type Completions } from '../../ui/code-editor.tsx';
import { type Slot, useForm } from './form.ts';
import { type ControlProps, Frame } from './frame.tsx';
import { choicesOf } from './schema.ts';
import { type Notation, useTyped } from './use-typed.ts';
import { readYaml, showYaml } from './yaml-text.ts';

export const TEXT: Notation = {
  show: (value) => (value === undefined ? '' : asText(value)),
  read: (text) => ({ value: text === '' ? undefined : text }),
};
const YAML: Notation = { show: showYaml, read: readYaml };
const NUMBER: Notation = {
  show: showYaml,
  read(text) {
    const reading = readYaml(text);
    const isNumber = reading.problem === undefined && (reading.value === undefined || isNumeric(reading.value));
    return isNumber ? reading : { problem: 'Type a number, such as 12 or 0.5' };
  },
};

/** Settings that usually hold sentences. */
const PROSE = /(prompt|promptTemplate|description|^goal|^instructions|^question|^text|^check|^condition|^body)$/i;

export function useSlotText(slot: Slot, notation: Notation): ReturnType<typeof useTyped> {
  const { edit } = useForm();
  // An item whose text is cleared stays, and comes back as empty text.
  const value = slot.bare && slot.value === '' ? undefined : slot.value;
  return useTyped(value, notation, (next) => edit(slot.put(next)));
}

function useReferences({ template, path }: Slot): Completions | undefined {
  const { completionsFor } = useForm();
  return template ? completionsFor(String(path[0])) : undefined;
}

export function TextControl({ slot, tools, suggest }: ControlProps & { suggest?: Completions }): ReactNode {
  const { readOnly } = useForm();
  const { text, type } = useSlotText(slot, TEXT);
  const references = useReferences(slot);
  const isLong = PROSE.test(String(slot.path.at(-1))) || text.includes('\n');
  return (
    <Frame slot={slot} tools={tools}>
      {(control) => (
        <CodeEditor
          {...control}
          label={slot.label}
          language="text"
          size={isLong ? 'lines' : 'line'}
          value={text}
          onChange={type}
          readOnly={readOnly}
          placeholder={TEXT.show(slot.schema.default)}
          completions={(before, after) => references?.(before, after) ?? suggest?.(before, after)}
        />
      )}
    </Frame>
  );
}

export function NumberControl({ slot, tools }: ControlProps): ReactNode {
  const { readOnly } = useForm();
  const { text, problem, type } = useSlotText(slot, NUMBER);
  return (
    <Frame slot={slot} tools={tools} problem={problem}>
      {(control) => (
        <input
          {...control}
          inputMode="decimal"
          autoComplete="off"
          value={text}
          onChange={({ target }) => type(target.value)}
          readOnly={readOnly}
          placeholder={showYaml(slot.schema.default)}
        />
      )}
    </Frame>
  );
}

/** Says how the text was understood, since 900 is not "900". */
function kindOfValue(value: Json | undefined): string | undefined {
  if (value === undefined) return undefined;
  if (typeof value !== 'string') return typeName(value);
  return /^\{\{[^{}]*\}\}$/.test(value) ? 'a reference' : 'text';
}

const SCHEMA_EXAMPLE = 'type: object\nproperties:\n  total: { type: number }';

export function YamlControl({ slot, tools }: ControlProps): ReactNode {
  const { readOnly } = useForm();
  const { text, problem, type } = useSlotText(slot, YAML);
  const completions = useReferences(slot);
  const { type: expected, default: fallback } = slot.schema;
  const example = /^(schema|\w+Schema)$/.test(slot.path.join()) ? SCHEMA_EXAMPLE : 'key: value';
  return (
    <Frame slot={slot} tools={tools} problem={problem} aside={problem ? 'not taken yet' : kindOfValue(slot.value)}>
      {(control) => (
        <CodeEditor
          {...control}
          label={slot.label}
          language="yaml"
          size={expected === 'object' ? 'lines' : 'line'}
          value={text}
          onChange={type}
          readOnly={readOnly}
          placeholder={expected === 'object' ? example : showYaml(fallback)}
          completions={completions}
        />
      )}
    </Frame>
  );
}

const nameOf = (choice: Json): string => (choice === true ? 'Yes' : choice === false ? 'No' : asText(choice));

/** A field's type has other spellings, which are read but not offered. */
function offered(choices: Json[]): Json[] {
  const types: Json[] = [...FIELD_TYPES, 'file'];
  return choices.includes('yes/no') && choices.includes('choice')
    ? choices.filter((each) => types.includes(each))
    : choices;
}

interface ChoiceProps extends ControlProps {
  choices?: readonly Json[];
}

export function ChoiceControl({ slot, tools, choices }: ChoiceProps): ReactNode {
  const { readOnly, reshape } = useForm();
  const { schema, value, required } = slot;
  const known = choices ?? offered(choicesOf(schema) ?? [true, false]);
  const chosen = value === '' ? undefined : value;
  const all = chosen === undefined || known.includes(chosen) ? known : [chosen, ...known];
  const unset =
    schema.default === undefined ? (required ? 'Choose…' : 'Not set') : `Default (${nameOf(schema.default)})`;
  return (
    <Frame slot={slot} tools={tools}>
      {(control) => (
        <select
          {...control}
          className={chosen === undefined ? 'soft' : undefined}
          value={chosen === undefined ? '' : asText(chosen)}
          disabled={readOnly}
          onChange={({ target }) => reshape(slot.put(all[target.selectedIndex - 1]))}
        >
          <option value="" disabled={required && chosen !== undefined}>
            {known.length === 0 && chosen === undefined ? 'None to choose from' : unset}
          </option>
          {all.map((choice) => (
            <option key={asText(choice)} value={asText(choice)}>
              {nameOf(choice)}
            </option>
          ))}
        </select>
      )}
    </Frame>
  );
}
