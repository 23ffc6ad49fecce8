import './start-run.css';
import { type ReactNode, useRef, useState } from 'react';
import type { AgentInputView } from '../../shared/api/outline/views.ts';
import type { AgentView, PageView, RunView } from '../../shared/api/views.ts';
import type { FileReference } from '../../shared/values/file.ts';
import { isJsonObject, type Json, parseUntrustedJson, stringifyJson } from '../../shared/values/json.ts';
import { api, path, withQuery } from '../api/client.ts';
import { useRead } from '../api/queries.ts';
import { FormDialog } from '../ui/dialog.tsx';
import { Field } from '../ui/field.tsx';
import { Loaded } from '../ui/states.tsx';
import { fileFieldsOf, firstInput } from './first-input.ts';

const FILES = 'files:';

/** `randomUUID` needs HTTPS. */
const newKey = (): string => crypto.getRandomValues(new Uint32Array(4)).join('-');

/** By the field of the input that they go in. */
function chosenFiles(form: FormData): [field: string, files: File[]][] {
  return [...new Set(form.keys())]
    .filter((key) => key.startsWith(FILES))
    .map((key): [string, File[]] => [
      key.slice(FILES.length) || String(form.get('field')),
      (form.getAll(key) as File[]).filter(({ name }) => name !== ''),
    ])
    .filter(([, files]) => files.length > 0);
}

/** As bytes, since API Gateway would read a body of a text type as UTF-8. */
const upload = (file: File): Promise<FileReference> =>
  api('POST', withQuery('/v1/files', { name: file.name, type: file.type }), file, {
    headers: { 'content-type': 'application/octet-stream' },
  });

async function withFiles(input: Json, chosen: [string, File[]][]): Promise<Json> {
  if (chosen.length === 0) return input;
  if (!isJsonObject(input)) throw new Error('Files go in a field, so the input must be a JSON object.');
  const whole = { ...input };
  for (const [field, files] of chosen) {
    const uploaded = await Promise.all(files.map(upload));
    whole[field] = uploaded.length > 1 || Array.isArray(input[field]) ? uploaded : (uploaded[0] as FileReference);
  }
  return whole;
}

function InputFields({ takes }: { takes: AgentInputView }): ReactNode {
  const text = stringifyJson(firstInput(takes), 2);
  const rows = Math.min(16, Math.max(5, text.split('\n').length));
  const fileFields = fileFieldsOf(takes);
  return (
    <>
      <Field label="Input" hint="JSON, which the agent reads as trigger.input.">
        {(control) => (
          <textarea {...control} name="input" className="mono" rows={rows} spellCheck={false} defaultValue={text} />
        )}
      </Field>
      {fileFields.map(({ name, label, required }) => (
        <Field key={name} label={label}>
          {(control) => (
            <input {...control} type="file" name={FILES + name} required={required} multiple={!takes.fields} />
          )}
        </Field>
      ))}
      {fileFields.length === 0 && !takes.fields && (
        <div className="start-files">
          <Field label="Files">{(control) => <input {...control} type="file" name={FILES} multiple />}</Field>
          <Field label="In the field">
            {(control) => <input {...control} name="field" defaultValue="file" required />}
          </Field>
        </div>
      )}
    </>
  );
}

interface StartRunProps {
  /** Without one, the person chooses. */
  agent?: string | undefined;
  onStarted(runId: string): void;
  onClose(): void;
}

export function StartRunDialog({ agent: given, onStarted, onClose }: StartRunProps): ReactNode {
  const agents = useRead<PageView<AgentView>>('/v1/agents', { enabled: given === undefined });
  const offered = agents.data?.items.filter(({ paused }) => !paused) ?? [];
  const [chosen, choose] = useState<string>();
  const agent = given ?? chosen ?? offered[0]?.name;
  const takes = useRead<AgentInputView>(path`/v1/agents/${agent ?? ''}/input`, { enabled: agent !== undefined });
  /** The same form sent again, after a double click or a lost answer, is the same request under the same key. */
  const sent = useRef<{ form: string; key: string; input: Promise<Json> }>(undefined);

  async function start(fields: FormData): Promise<void> {
    if (agent === undefined || !takes.data) throw new Error('There is no agent to start yet.');
    const [text, files] = [String(fields.get('input')).trim() || '{}', chosenFiles(fields)];
    const marks = files.map(([field, list]) => [field, list.map(({ name, lastModified }) => [name, lastModified])]);
    const form = JSON.stringify([agent, text, marks]);
    if (sent.current?.form !== form)
      sent.current = { form, key: newKey(), input: withFiles(parseUntrustedJson(text), files) };
    const { key, input } = sent.current;
    input.catch(() => (sent.current = undefined));
    const init = { headers: { 'idempotency-key': key } };
    onStarted((await api<RunView>('POST', path`/v1/agents/${agent}/runs`, { input: await input }, init)).id);
  }

  return (
    <FormDialog title={given ? `Start a run of ${given}` : 'Start a run'} verb="Start" submit={start} onClose={onClose}>
      {given === undefined && (
        <Loaded query={agents}>
          {() => (
            <Field label="Agent" hint={offered.length === 0 && 'No agent takes runs. Release or resume one first.'}>
              {(control) => (
                <select {...control} value={agent} onChange={({ target }) => choose(target.value)}>
                  {offered.map(({ name }) => (
                    <option key={name}>{name}</option>
                  ))}
                </select>
              )}
            </Field>
          )}
        </Loaded>
      )}
      {agent !== undefined && <Loaded query={takes}>{(data) => <InputFields key={agent} takes={data} />}</Loaded>}
    </FormDialog>
  );
}
