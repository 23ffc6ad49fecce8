import { Play, Redo2, Rocket, Save, Undo2, X } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { Link } from 'wouter';
import type { DraftView, ReleasedView } from '../../shared/api/draft-views.ts';
import { hasStatus, path } from '../api/client.ts';
import { StartRunDialog } from '../runs/start-run.tsx';
import { useRunMarks } from '../runs/use-run-marks.ts';
import { useLeaveGuard } from '../shell/use-leave-guard.ts';
import { Badge, StatusBadge } from '../ui/badge.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { Page } from '../ui/page.tsx';
import { Failure, Notice } from '../ui/states.tsx';
import { ConflictDialog, ReleaseDialog } from './dialogs.tsx';
import { countFaults } from './fault-list.tsx';
import { type Saved, useDraft } from './use-draft.ts';
import { useShortcuts } from './use-shortcuts.ts';
import { Workbench } from './workbench.tsx';

type Asking = { about: 'conflict' | 'run' } | { about: 'release'; revision: string };

interface EditorProps {
  name: string;
  first: Saved;
  /** It opens on the conversation. */
  describing: boolean;
}

/** Saving, running and releasing, around the workbench where the text is changed. */
export function Editor({ name, first, describing }: EditorProps): ReactNode {
  const draft = useDraft(name, first);
  const [asking, ask] = useState<Asking>();
  const [refusal, setRefusal] = useState<Error>();
  const [released, setReleased] = useState<ReleasedView>();
  const [runId, setRunId] = useState<string>();
  const test = useRunMarks(runId);
  const searchBox = useRef<HTMLInputElement>(null);
  const isNew = draft.saved.revision === null;
  const close = (): void => ask(undefined);

  async function save(): Promise<DraftView | undefined> {
    if (draft.saving) return undefined;
    setRefusal(undefined);
    setReleased(undefined);
    try {
      return await draft.save();
    } catch (error) {
      if (hasStatus(error, 409)) ask({ about: 'conflict' });
      else setRefusal(error as Error);
      return undefined;
    }
  }

  async function saveThen(about: 'run' | 'release'): Promise<void> {
    const file = await save();
    if (!file) return;
    if (file.faults.length > 0)
      setRefusal(new Error(`Saved, with ${countFaults(file.faults)} to mend before you can ${about} it.`));
    else if (about === 'run' && !file.served) setRefusal(new Error(`Saved, but it cannot run yet. ${file.notServed}`));
    else ask({ about, revision: file.revision });
  }

  useLeaveGuard(draft.unsaved ? 'This agent has changes that are not saved. Leave, and lose them?' : undefined);
  useShortcuts({ save, undo: draft.undo, redo: draft.redo, search: () => searchBox.current?.focus() });
  const dismiss = (action: () => void): ReactNode => <IconButton icon={X} label="Dismiss" onClick={action} />;

  return (
    <Page
      full
      title="Canvas"
      up={isNew ? { label: name, href: '/agents' } : { label: name, href: path`/agents/${name}` }}
      beside={
        <span role="status">
          {draft.unsaved || isNew ? <Badge tone="warn">Not saved</Badge> : <Badge>Saved</Badge>}
        </span>
      }
      actions={
        <div className="row builder-actions">
          <IconButton icon={Undo2} label="Undo" disabled={!draft.undo} onClick={draft.undo} />
          <IconButton icon={Redo2} label="Redo" disabled={!draft.redo} onClick={draft.redo} />
          <Button icon={Save} aria-busy={draft.saving} onClick={save}>
            Save
          </Button>
          <Button icon={Play} aria-disabled={draft.saving} onClick={() => saveThen('run')}>
            Test run
          </Button>
          <Button icon={Rocket} aria-disabled={draft.saving} look="primary" onClick={() => saveThen('release')}>
            Release
          </Button>
        </div>
      }
    >
      {draft.rival && (
        <Notice tone="warn" action={<Button onClick={() => ask({ about: 'conflict' })}>Compare</Button>}>
          The file was changed elsewhere, and you have changes that are not saved.
        </Notice>
      )}
      {draft.removed && <Notice tone="warn">The file has been removed. Saving writes it again.</Notice>}
      {refusal && (
        <Notice tone="bad" action={dismiss(() => setRefusal(undefined))}>
          {refusal.message}
        </Notice>
      )}
      {released !== undefined && (
        <Notice tone="good" action={dismiss(() => setReleased(undefined))}>
          <p>
            {released.created ? 'Made release' : 'Nothing has changed since release'} {released.version}, in{' '}
            <code>{released.file}</code>. <Link href={path`/agents/${name}`}>See the releases</Link>
          </p>
        </Notice>
      )}
      <Failure error={test.error} retry={test.refetch} />
      <Workbench
        name={name}
        draft={draft}
        marks={test.marks}
        describing={describing}
        searchBox={searchBox}
        onRefusal={setRefusal}
      >
        {test.run && (
          <section className="test-run row" aria-label="Test run">
            <span role="status">
              <StatusBadge status={test.run.status} />
            </span>
            <Link href={path`/runs/${test.run.id}`}>Open the run</Link>
            {dismiss(() => setRunId(undefined))}
          </section>
        )}
      </Workbench>
      {asking?.about === 'conflict' && <ConflictDialog draft={draft} onClose={close} />}
      {asking?.about === 'run' && <StartRunDialog agent={name} onStarted={setRunId} onClose={close} />}
      {asking?.about === 'release' && (
        <ReleaseDialog name={name} revision={asking.revision} onReleased={setReleased} onClose={close} />
      )}
    </Page>
  );
}
