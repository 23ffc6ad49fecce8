import { type ReactNode, type SyntheticEvent, useEffect, useId, useRef } from 'react';
import { useAction } from '../api/queries.ts';
import { Button } from './button.tsx';
import { Failure } from './states.tsx';

interface DialogProps {
  title: string;
  wide?: boolean;
  /** Asked when Escape is pressed. It stays open on false. */
  mayClose?(): boolean;
  onClose(): void;
  children: ReactNode;
}

/** Open for as long as it is rendered. */
export function Dialog({ title, wide, mayClose, onClose, children }: DialogProps): ReactNode {
  const ref = useRef<HTMLDialogElement>(null);
  const id = useId();
  useEffect(() => {
    const opener = document.activeElement;
    ref.current?.showModal();
    return () => (opener instanceof HTMLElement ? opener.focus() : undefined);
  }, []);
  // A browser does not always let a page refuse Escape, so it is opened again.
  const closed = (): void => (mayClose?.() === false ? ref.current?.showModal() : onClose());
  return (
    <dialog ref={ref} className={wide ? 'wide' : undefined} aria-labelledby={id} onClose={closed}>
      <div className="stack">
        <h2 id={id}>{title}</h2>
        {children}
      </div>
    </dialog>
  );
}

interface FormDialogProps extends DialogProps {
  verb: string;
  danger?: boolean;
  /** It closes once this resolves, and shows the refusal otherwise. */
  submit(fields: FormData): Promise<unknown>;
}

export function FormDialog({ verb, danger, submit, children, ...dialog }: FormDialogProps): ReactNode {
  const action = useAction(submit);
  function send(event: SyntheticEvent<HTMLFormElement>): void {
    event.preventDefault();
    if (!action.isPending) action.mutate(new FormData(event.currentTarget), { onSuccess: dialog.onClose });
  }
  return (
    <Dialog {...dialog}>
      <form className="stack" onSubmit={send}>
        {children}
        <Failure error={action.error} />
        <div className="row end">
          <Button onClick={dialog.onClose}>Close</Button>
          <Button type="submit" look={danger ? 'danger' : 'primary'} disabled={action.isPending}>
            {verb}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
