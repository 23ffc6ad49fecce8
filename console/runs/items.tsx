import { ChevronLeft, ChevronRight } from 'lucide-react';
import { type ReactNode, type SyntheticEvent, useEffect, useState } from 'react';
import type { ItemsView, ItemView, StepLineView } from '../../shared/api/outline/views.ts';
import { withQuery } from '../api/client.ts';
import { usePages, useRead } from '../api/queries.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { Loaded, Notice } from '../ui/states.tsx';
import { MoreButton } from '../ui/table.tsx';
import { Row, spanOf } from './row.tsx';
import { StepRow } from './step.tsx';
import { paceOf } from './use-run-marks.ts';
import { useLookingOn, useRefreshOn, useViewing } from './viewing.ts';

const PAGE = 10;
const FILTERS = { All: undefined, Failed: 'failed', Waiting: 'waiting' } as const;

interface Props {
  step: StepLineView;
  /** The step's path in the API. */
  route: string;
}

function usageOf(steps: StepLineView[]): StepLineView['usage'] {
  const used = steps.flatMap(({ usage }) => usage ?? []);
  const sum = (name: keyof (typeof used)[number]): number => used.reduce((all, usage) => all + (usage[name] ?? 0), 0);
  const costUsd = used.every((usage) => usage.costUsd !== undefined) ? sum('costUsd') : undefined;
  return { modelCalls: sum('modelCalls'), inputTokens: sum('inputTokens'), outputTokens: sum('outputTokens'), costUsd };
}

function ItemRows({ step, items }: { step: StepLineView; items: ItemView[] }): ReactNode {
  const { chosen } = useViewing();
  const whole = spanOf(items.flatMap(({ steps }) => steps));
  const isBranch = step.type === 'parallel';
  return (
    <ol className="nested">
      {items.map(({ index, path, label, status, steps }) => (
        <Row
          key={index}
          {...{ path, status, whole, outer: step.path, span: spanOf(steps), usage: usageOf(steps) }}
          name={isBranch ? (label ?? '') : `[${index}]`}
          about={isBranch ? undefined : label}
        >
          {status === 'failed' && chosen === path && <Notice tone="bad">{steps.at(-1)?.error?.message}</Notice>}
          {steps.length === 0 ? (
            <p className="soft">It has not begun.</p>
          ) : (
            <ol className="nested">
              {steps.map((inner) => (
                <StepRow key={inner.path} step={inner} outer={path} whole={spanOf(steps)} />
              ))}
            </ol>
          )}
        </Row>
      ))}
    </ol>
  );
}

/** The index of the item that the chosen path lies in. */
function useChosenIndex({ path }: StepLineView): number | undefined {
  const { chosen } = useViewing();
  return chosen.startsWith(`${path}[`) ? Number(/^\d{1,5}/.exec(chosen.slice(path.length + 1))?.[0] ?? 0) : undefined;
}

const pageStart = (index = 0): number => index - (index % PAGE);

function AllItems({ step, route }: Props): ReactNode {
  const index = useChosenIndex(step);
  const [from, setFrom] = useState(pageStart(index));
  useEffect(() => {
    if (index !== undefined) setFrom(pageStart(index));
  }, [index]);
  const limit = step.type === 'parallel' ? 50 : PAGE;
  const page = useRead<ItemsView>(withQuery(`${route}/items`, { cursor: from, limit }), {
    everyMs: () => paceOf(step.status),
    keep: true,
  });
  useRefreshOn(step.status, page.refetch);
  return (
    <Loaded query={page}>
      {({ items, count }) => (
        <>
          {items.length > 0 && <ItemRows step={step} items={items} />}
          {items.length === 0 && <p className="soft">{count === 0 ? 'There are none.' : 'There is no such item.'}</p>}
          {(count > limit || from > 0) && (
            <div className="row soft">
              <IconButton
                icon={ChevronLeft}
                label="Earlier items"
                disabled={from === 0}
                onClick={() => setFrom(pageStart(Math.max(0, Math.min(from - limit, count - 1))))}
              />
              <IconButton
                icon={ChevronRight}
                label="Later items"
                disabled={from + limit >= count}
                onClick={() => setFrom(from + limit)}
              />
              {items.length > 0 && `[${items[0]?.index}] to [${items.at(-1)?.index}] of `}
              {count.toLocaleString()}
            </div>
          )}
        </>
      )}
    </Loaded>
  );
}

/** The server looks through a stretch at a time, so this asks on until it has a page. It is not polled. */
function FoundItems({ step, route, status }: Props & { status: string }): ReactNode {
  const found = usePages<ItemView>(withQuery(`${route}/items`, { status, limit: PAGE }));
  const isLooking = useLookingOn(found, (found.data?.length ?? 0) < PAGE);
  return (
    <Loaded query={found}>
      {(items) => (
        <>
          {items.length > 0 && <ItemRows step={step} items={items} />}
          <p className="soft" role="status">
            {isLooking
              ? 'Looking through the items…'
              : `${items.length || 'None'} ${status}${found.hasNextPage ? ' so far' : ''}.`}
          </p>
          {!isLooking && <MoreButton pages={found} />}
        </>
      )}
    </Loaded>
  );
}

export function Items({ step, route }: Props): ReactNode {
  const { choose } = useViewing();
  const [status, setStatus] = useState<string>();
  function jump(event: SyntheticEvent<HTMLFormElement>): void {
    event.preventDefault();
    setStatus(undefined);
    choose(`${step.path}[${Number(new FormData(event.currentTarget).get('index'))}]`);
  }
  const isSmall = step.type === 'parallel' || (step.items && (step.items.count ?? step.items.begun) <= PAGE);
  return (
    <>
      {!isSmall && (
        <div className="row">
          {Object.entries(FILTERS).map(([title, value]) => (
            <Button key={title} look="quiet" aria-pressed={status === value} onClick={() => setStatus(value)}>
              {title}
            </Button>
          ))}
          <form className="row end jump" onSubmit={jump}>
            <input name="index" type="number" min={0} max={99_999} required aria-label="Index" placeholder="Index" />
            <Button type="submit">Go</Button>
          </form>
        </div>
      )}
      {status ? <FoundItems step={step} route={route} status={status} /> : <AllItems step={step} route={route} />}
    </>
  );
}
