import type { ReactNode } from 'react';
import type { ReleasedView } from '../../shared/api/draft-views.ts';
import { api } from '../api/client.ts';
import { Button } from '../ui/button.tsx';
import { Dialog, FormDialog } from '../ui/dialog.tsx';
import { Difference } from '../ui/difference.tsx';
import { type Draft, draftRoute } from './use-draft.ts';

export function ConflictDialog({ draft, onClose }: { draft: Draft; onClose(): void }): ReactNode {
  if (!draft.rival) return null;
  function settle(keep: 'mine' | 'file'): void {
    draft.settle(keep);
    onClose();
  }
  return (
    <Dialog wide title="The file has changed" onClose={onClose}>
      <h3>Changed in the file</h3>
      <Difference before={draft.saved.text} after={draft.rival.text} label="Changed in the file" />
      <h3>Changed here</h3>
      <Difference before={draft.saved.text} after={draft.text} label="Changed here" />
      <p className="soft">Undo brings back the version that you do not choose. Nothing is written until you save.</p>
      <div className="row end">
        <Button onClick={onClose}>Decide later</Button>
        <Button onClick={() => settle('file')}>Use the file’s version</Button>
        <Button onClick={() => settle('mine')}>Keep my version</Button>
      </div>
    </Dialog>
  );
}

interface ReleaseProps {
  name: string;
  /** That of the file when the person chose to release it. */
  revision: string;
  onReleased(release: ReleasedView): void;
  onClose(): void;
}

export function ReleaseDialog({ name, revision, onReleased, onClose }: ReleaseProps): ReactNode {
  async function release(): Promise<void> {
    onReleased(await api<ReleasedView>('POST', `${draftRoute(name)}/release`, { revision }));
  }
  return (
    <FormDialog title={`Release ${name}`} verb="Release" submit={release} onClose={onClose}>
      <p>
        This freezes the saved draft, with its scripts and skills, in <code>releases/{name}</code>. A release never
        changes, and it reaches a deployed stage with the next deploy.
      </p>
    </FormDialog>
  );
}
