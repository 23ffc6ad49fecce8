import { FileCode, Maximize2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ScriptView } from '../../../shared/api/draft-views.ts';
import { api, hasStatus, path, withQuery } from '../../api/client.ts';
import { useAction, useRead } from '../../api/queries.ts';
import { useLeaveGuard } from '../../shell/use-leave-guard.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { CodeEditor } from '../../ui/code-editor.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Difference } from '../../ui/difference.tsx';
import { Failure, Loaded, Notice } from '../../ui/states.tsx';
import { useForm } from './form.ts';
import { type ControlProps, Frame } from './frame.tsx';
import { TEXT, TextControl, useSlotText } from './scalars.tsx';

const STARTS = { javascript: 'export function main(inputs, ctx) {', python: 'def main(inputs, ctx):' };

const useLanguage = (): keyof typeof STARTS => (useForm().subject.language === 'python' ? 'python' : 'javascript');

export function ScriptControl({ slot }: ControlProps): ReactNode {
  const { readOnly } = useForm();
  const { text, type } = useSlotText(slot, TEXT);
  const [large, setLarge] = useState(false);
  const language = useLanguage();
  const editor = { label: slot.label, language, value: text, onChange: type, readOnly, placeholder: STARTS[language] };
  const enlarge = <IconButton icon={Maximize2} label="Open large" onClick={() => setLarge(true)} />;
  return (
    <>
      <Frame slot={slot} tools={enlarge}>
        {(control) => <CodeEditor {...control} {...editor} />}
      </Frame>
      {large && (
        <Dialog title={slot.label} wide onClose={() => setLarge(false)}>
          <CodeEditor {...editor} size="full" />
          <div className="row">
            <span className="soft">Ctrl+] and Ctrl+[ indent.</span>
            <Button className="end" onClick={() => setLarge(false)}>
              Done
            </Button>
          </div>
        </Dialog>
      )}
    </>
  );
}

interface Rewritten {
  text: string;
  /** Of the file as it was when typing began, so that a change made meanwhile is not overwritten. */
  revision: string | null;
}

/** It closes with its text saved or given up, since a test run and a release read the file. */
function FileDialog({ file, onClose }: { file: string; onClose(): void }): ReactNode {
  const [typed, setTyped] = useState<Rewritten>();
  const { agent } = useForm();
  const language = useLanguage();
  const route = withQuery(path`/v1/drafts/${String(agent.name)}/script`, { file });
  const read = useRead<ScriptView>(route);
  const isNew = hasStatus(read.error, 404);
  const saved = isNew ? { ...read, data: { text: '', revision: null }, error: null } : read;
  const save = useAction((body: Rewritten) => api<ScriptView>('PUT', route, body));
  const revisionNow = saved.data?.revision ?? null;
  const overtaken = typed !== undefined && save.isError && typed.revision !== revisionNow;
  const question = typed && `${file} has changes that are not saved. Lose them?`;
  useLeaveGuard(question);
  return (
    <Dialog title={file} wide mayClose={() => !question || confirm(question)} onClose={onClose}>
      <Loaded<Rewritten> query={saved}>
        {({ text, revision }) => (
          <CodeEditor
            label={file}
            language={language}
            size="full"
            placeholder={STARTS[language]}
            value={typed?.text ?? text}
            onChange={(next) => setTyped({ text: next, revision: typed ? typed.revision : revision })}
          />
        )}
      </Loaded>
      {overtaken ? (
        <>
          <Notice tone="warn">The file was changed elsewhere. Overwriting it makes these changes:</Notice>
          <Difference before={saved.data?.text ?? ''} after={typed.text} label="What overwriting changes" />
        </>
      ) : (
        <Failure error={save.error} />
      )}
      <div className="row">
        <span className="soft">{isNew ? 'Saving creates this file.' : ''}</span>
        <Button className="end" onClick={onClose}>
          {typed ? 'Discard' : 'Close'}
        </Button>
        <Button
          look="primary"
          disabled={!typed || save.isPending}
          onClick={() =>
            typed && save.mutate(overtaken ? { ...typed, revision: revisionNow } : typed, { onSuccess: onClose })
          }
        >
          {overtaken ? 'Overwrite the file' : 'Save file'}
        </Button>
      </div>
    </Dialog>
  );
}

export function ScriptFileControl({ slot }: ControlProps): ReactNode {
  const { readOnly } = useForm();
  const [open, setOpen] = useState(false);
  const file = typeof slot.value === 'string' && !readOnly ? slot.value : undefined;
  return (
    <div className="setting">
      <TextControl slot={slot} />
      {file && (
        <Button icon={FileCode} className="setting-add" onClick={() => setOpen(true)}>
          Edit the file
        </Button>
      )}
      {file && open && <FileDialog file={file} onClose={() => setOpen(false)} />}
    </div>
  );
}
