import { html } from 'hono/html';
import type { Html } from '../../channels/wait-content.ts';
import { editText } from '../../values/form/edit.ts';
import type { Field, FormField } from '../../values/form/fields.ts';
import type { Json } from '../../values/json.ts';
import { isNumeric } from '../../values/numbers.ts';
import { legible } from '../../values/wait-text.ts';
import { EDIT_PREFIX } from './form.ts';

/** A form as it was sent, and what is wrong with it, by the name of each field. */
export interface Attempt {
  typed?: ReadonlyMap<string, string> | undefined;
  faults?: ReadonlyMap<string, string> | undefined;
}

function control({ type, options = ['Yes', 'No'] }: Field, attributes: Html, typed: string): Html {
  // A browser drops the first line break of a textarea.
  if (type === 'text') return html`<textarea ${attributes} rows="2">\n${typed}</textarea>`;
  // A browser's own number input would round long numbers, and read a comma by its locale.
  if (type === 'number') return html`<input ${attributes} value="${typed}" autocomplete="off">`;
  if (type === 'date') {
    const picker = /^(\d{4}-\d\d-\d\d)?$/.test(typed);
    return html`<input ${attributes} type="${picker ? 'date' : 'text'}" value="${typed}">`;
  }
  const choices = options
    .map(String)
    .map((option) => html`<option value="${option}"${option === typed && ' selected'}>${legible(option)}</option>`);
  return html`<select ${attributes}><option value="">Choose…</option>${choices}</select>`;
}

export function labelled(
  name: string,
  label: string,
  fault: string | undefined,
  input: (attributes: Html) => Html,
): Html {
  const id = name.replace(/\s/g, '_');
  const invalid = fault && html` aria-invalid="true" aria-describedby="fault-${id}"`;
  return html`<label for="field-${id}">${legible(label)}</label>
${input(html`id="field-${id}" name="${name}"${invalid}`)}
${fault && html`<p class="fault" id="fault-${id}">${fault}</p>`}`;
}

export const labelOf = ({ label, required }: FormField): string => (required ? label : `${label} (optional)`);

export function fieldInput(field: Field, { typed, faults }: Attempt): Html {
  const { name, required } = field;
  return labelled(name, labelOf(field), faults?.get(name), (attributes) =>
    control(field, html`${attributes}${required && ' required'}`, typed?.get(name) ?? ''),
  );
}

function editControl(value: Json, attributes: Html, text: string): Html {
  if (isNumeric(value)) return html`<input ${attributes} value="${text}" autocomplete="off">`;
  if (typeof value === 'boolean') {
    const options = ['true', 'false'].map(
      (option) => html`<option${option === text && ' selected'}>${option}</option>`,
    );
    return html`<select ${attributes}>${options}</select>`;
  }
  const rows = Math.min(text.split('\n').length + Math.floor(text.length / 60), 12);
  const nested = typeof value === 'object' && value !== null;
  return html`<textarea ${attributes} rows="${rows}"${nested && html` class="json" spellcheck="false"`}>\n${text}</textarea>`;
}

/** For one editable key of an approval's data. */
export function editInput(key: string, value: Json, { typed, faults }: Attempt): Html {
  const name = EDIT_PREFIX + key;
  return labelled(name, key, faults?.get(key), (attributes) =>
    editControl(value, attributes, typed?.get(name) ?? editText(value)),
  );
}
