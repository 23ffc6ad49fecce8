import { lazy, type ReactNode, Suspense } from 'react';
import type { StepLineView } from '../../shared/api/outline/views.ts';
import type { WaitView } from '../../shared/api/views.ts';
import { withQuery } from '../api/client.ts';
import { usePages } from '../api/queries.ts';
import { Failure, Loading } from '../ui/states.tsx';
import { useLookingOn, useViewing } from './viewing.ts';

const WaitCard = lazy(async () => ({ default: (await import('../inbox/wait-card.tsx')).WaitCard }));

function Cards({ waits }: { waits: { id: string }[] }): ReactNode {
  return (
    <Suspense fallback={<Loading />}>
      {waits.map(({ id }) => (
        <WaitCard key={id} id={id} />
      ))}
    </Suspense>
  );
}

/** For a step whose wait is not among the oldest, which come with the outline. */
function LaterWaits({ step: { path, childRuns = [] } }: { step: StepLineView }): ReactNode {
  const { id } = useViewing().run;
  const all = usePages<WaitView>(withQuery('/v1/waits', { run: id, limit: 200 }));
  const own = all.data?.filter((wait) => (wait.runId === id ? wait.path === path : childRuns.includes(wait.runId)));
  if (useLookingOn(all, own?.length === 0) || all.isPending) return <Loading />;
  return own?.length ? <Cards waits={own} /> : <Failure error={all.error} retry={all.refetch} />;
}

export function StepWaits({ step }: { step: StepLineView }): ReactNode {
  const { waits, moreWaits } = useViewing().run;
  const own = waits.filter(({ path }) => path === step.path);
  const mayBeLater = moreWaits && step.status === 'waiting' && step.resumesAt === undefined;
  return own.length === 0 && mayBeLater ? <LaterWaits step={step} /> : <Cards waits={own} />;
}
