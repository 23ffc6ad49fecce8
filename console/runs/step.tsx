import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import type { StepLineView } from '../../shared/api/outline/views.ts';
import type { StepDetailView } from '../../shared/api/views.ts';
import type { AgentNode } from '../../shared/definition/agent.ts';
import { isJsonObject, type Json } from '../../shared/values/json.ts';
import { path } from '../api/client.ts';
import { useRead } from '../api/queries.ts';
import { stepLook } from '../graph/step-looks.ts';
import { Data } from '../ui/data.tsx';
import { Time } from '../ui/format.tsx';
import { Failure, Notice } from '../ui/states.tsx';
import { Retry } from './actions.tsx';
import { costOf } from './figures.ts';
import { Figures } from './heading.tsx';
import { Items } from './items.tsx';
import { Plan } from './plan.tsx';
import { Row, type Span, spanOf } from './row.tsx';
import { StepWaits } from './step-waits.tsx';
import { Transcript } from './transcript.tsx';
import { Fetched, Files, INLINE_BYTES, Part, Value } from './value.tsx';
import { useViewing } from './viewing.ts';

const CONVERSES = ['think', 'respond', 'branch', 'extract', 'agent', 'plan'];
const CALLS = ['http', 'action', 'code', 'delegate'];

interface Shown {
  step: StepLineView;
  /** Its path in the API. */
  route: string;
  /** Unset until it has ended. */
  detail: StepDetailView | undefined;
}

function Values({ route, detail }: { route: string; detail: StepDetailView }): ReactNode {
  const { input, inputBytes, output, outputBytes, files = [], type } = detail;
  const side = (label: string, value: Json, bytes: number | undefined): ReactNode =>
    bytes === undefined ? (
      <Value label={label} value={value} />
    ) : (
      <Fetched<Json> label={label} route={`${route}/${label.toLowerCase()}`} bytes={bytes}>
        {(whole) => <Value label={label} value={whole} />}
      </Fetched>
    );
  return (
    <>
      {type === 'plan' && isJsonObject(output) && <Plan plan={output.plan} />}
      <div className="values">
        {(input !== null || inputBytes) && side('Input', input, inputBytes)}
        {side('Output', output, outputBytes)}
      </div>
      {files.length > 0 && (
        <Part title="Files">
          <Files files={files} />
        </Part>
      )}
    </>
  );
}

function tabsOf({ step, route, detail }: Shown, node: AgentNode | undefined): [string, ReactNode][] {
  const { type } = step;
  const converses = step.usage !== undefined || (CONVERSES.includes(type) && step.status !== 'completed');
  const script = detail?.script ?? (type === 'code' ? node?.settings.script : undefined);
  const isJudged = !node?.scopes || node.settings.condition !== undefined;
  const transcript = <Transcript step={step} route={route} prompt={CONVERSES.includes(type) ? detail?.input : null} />;
  const tabs = {
    [type === 'parallel' ? 'Branches' : type === 'while' ? 'Rounds' : 'Items']: node?.scopes && (
      <Items step={step} route={route} />
    ),
    Data: detail?.status === 'completed' && <Values route={route} detail={detail} />,
    Error: detail?.errorDetails && !node?.scopes && <Data label="Details of the error" value={detail.errorDetails} />,
    [converses ? 'Transcript' : 'Calls']: isJudged && (converses || CALLS.includes(type)) && transcript,
    Script: script && <Data label="Script" value={script} />,
    Logs: detail?.logs?.length && <Data label="Logs" value={detail.logs.join('\n')} />,
    Settings: node && <Data label="Settings" value={node.settings} />,
  };
  return Object.entries(tabs).filter(([, shown]) => shown) as [string, ReactNode][];
}

interface TabsProps {
  step: StepLineView;
  tabs: [string, ReactNode][];
  /** Shown until the reader picks another. */
  first: string | undefined;
}

function Tabs({ step, tabs, first }: TabsProps): ReactNode {
  const [picked, pick] = useState<string>();
  // A transcript that is being read stays when its step ends.
  if (picked === undefined && first === 'Transcript') pick(first);
  const named = (name: string | undefined) => tabs.find(([each]) => each === name);
  const [title, shown] = named(picked) ?? named(first) ?? [];
  return (
    <>
      <div className="row step-tools">
        <fieldset className="tabs" aria-label={`Parts of ${step.path}`}>
          {tabs.map(([each]) => (
            <button key={each} type="button" aria-pressed={each === title} onClick={() => pick(each)}>
              {each}
            </button>
          ))}
        </fieldset>
        {step.endedAt && <Retry from={step.path} />}
      </div>
      {shown}
    </>
  );
}

function StepFacts({ step, detail }: Shown): ReactNode {
  const { startedAt, resumesAt, usage, childRuns = [] } = step;
  const runLink = (id: string): ReactNode => (
    <Link key={id} className="mono" href={path`/runs/${id}`}>
      {id}
    </Link>
  );
  const count = (tokens = 0): string => tokens.toLocaleString();
  const cached = usage?.cacheReadTokens ? ` (${count(usage.cacheReadTokens)} cached)` : '';
  return (
    <Figures
      of={{
        Started: startedAt && <Time iso={startedAt} />,
        Resumes: resumesAt && <Time iso={resumesAt} />,
        Model: detail?.scripted ? 'scripted' : detail?.model,
        Tokens: usage?.inputTokens ? `${count(usage.inputTokens)} in${cached}, ${count(usage.outputTokens)} out` : null,
        Cost: costOf(usage),
        'Already sent by': detail?.repeatOf && runLink(detail.repeatOf),
        [childRuns.length > 1 ? 'Child runs' : 'Child run']: childRuns.length > 0 && childRuns.map(runLink),
      }}
    />
  );
}

function Step({ step }: { step: StepLineView }): ReactNode {
  const { run, nodeAt, chosen, route: runRoute } = useViewing();
  const route = runRoute + path`/steps/${step.path}`;
  const hasEnded = step.endedAt !== null;
  const query = useRead<StepDetailView>(`${route}?inline=${INLINE_BYTES}`, { enabled: hasEnded });
  const shown = { step, route, detail: hasEnded ? query.data : undefined };
  const node = nodeAt(step.path);
  const isAsking = run.waits.some((wait) => wait.path === step.path);
  const isToldElsewhere = step.error?.message === run.error?.message || (node?.scopes && chosen !== step.path);
  const tabs = tabsOf(shown, node);
  // Under an open wait or an error, the settings would only be in the way.
  const first = tabs.find(([title]) => title !== 'Settings' && !(isAsking && title === 'Calls'))?.[0];
  const isLoading = hasEnded && query.isPending && !node?.scopes;
  return (
    <>
      {!isAsking && !node?.scopes && <StepFacts {...shown} />}
      {hasEnded && <Failure error={query.error} retry={query.refetch} />}
      {step.error && !isToldElsewhere && (
        <Notice tone="bad">
          <code>{step.error.code}</code> {step.error.message}
        </Notice>
      )}
      {shown.detail?.flag && <Notice tone="warn">{shown.detail.flag}</Notice>}
      {step.status === 'cancelled' && <p className="soft">It was stopped before it ended.</p>}
      {!node?.scopes && <StepWaits step={step} />}
      <Tabs step={step} tabs={tabs} first={isLoading ? undefined : first} />
    </>
  );
}

function aboutStep({ type, items }: StepLineView): string {
  const { label } = stepLook(type);
  if (!items || items.begun === 0) return label;
  const of = items.count !== undefined && items.count > items.begun ? ` of ${items.count.toLocaleString()}` : '';
  const noun = `${type === 'while' ? 'round' : 'item'}${items.begun === 1 && !of ? '' : 's'}`;
  return `${label}, ${items.begun.toLocaleString()}${of} ${noun}`;
}

export function StepRow({
  step,
  outer,
  whole,
}: {
  step: StepLineView;
  outer: string;
  whole: Span | undefined;
}): ReactNode {
  const { node, path: at, status, exit, usage } = step;
  return (
    <Row path={at} name={node} about={aboutStep(step)} span={spanOf([step])} {...{ outer, status, exit, whole, usage }}>
      <Step step={step} />
    </Row>
  );
}
