import { Ban, RotateCcw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api } from '../api/client.ts';
import { useMay } from '../api/me.ts';
import { Button } from '../ui/button.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { useViewing } from './viewing.ts';

/** A child is carried on by its parent's retry. */
export function Retry({ from }: { from?: string }): ReactNode {
  const { run, route } = useViewing();
  const [asking, setAsking] = useState(false);
  if (!useMay('operator') || run.parentRunId || (run.status !== 'failed' && run.status !== 'cancelled')) return null;
  return (
    <>
      <Button look={from ? undefined : 'primary'} icon={RotateCcw} onClick={() => setAsking(true)}>
        {from ? 'Retry from here' : 'Retry'}
      </Button>
      {asking && (
        <FormDialog
          title={from ? `Retry from ${from}?` : 'Retry this run?'}
          verb="Retry"
          submit={() => api('POST', `${route}/retry`, { from })}
          onClose={() => setAsking(false)}
        >
          <p>
            {from ? 'This step and what follows it are done again' : 'It carries on from where it stopped'}, with{' '}
            {run.agent} as it is now. A write that has taken effect is not sent again.
          </p>
        </FormDialog>
      )}
    </>
  );
}

function Cancel(): ReactNode {
  const { run, route } = useViewing();
  const [asking, setAsking] = useState(false);
  if (!useMay('operator') || run.endedAt) return null;
  return (
    <>
      <Button look="danger" icon={Ban} onClick={() => setAsking(true)}>
        Cancel
      </Button>
      {asking && (
        <FormDialog
          danger
          title="Cancel this run?"
          verb="Cancel the run"
          submit={() => api('POST', `${route}/cancel`)}
          onClose={() => setAsking(false)}
        >
          <p>Its open waits close and its child runs stop. A write that has been sent is not undone.</p>
        </FormDialog>
      )}
    </>
  );
}

export function RunActions(): ReactNode {
  return (
    <>
      <Cancel />
      <Retry />
    </>
  );
}
