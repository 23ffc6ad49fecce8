import './transcript.css';
import { type ReactNode, useState } from 'react';
import type { StepLineView } from '../../shared/api/outline/views.ts';
import type { TurnRecord } from '../../shared/loop/turn.ts';
import type { ModelCall, Turn } from '../../shared/models/model.ts';
import type { CallRecord } from '../../shared/tools/call-record.ts';
import type { Prepared } from '../../shared/tools/tool.ts';
import { asText, type Json } from '../../shared/values/json.ts';
import { usePages } from '../api/queries.ts';
import { Badge, type Tone } from '../ui/badge.tsx';
import { Data } from '../ui/data.tsx';
import { formatDuration, formatUsd, Time } from '../ui/format.tsx';
import { Loaded, Notice } from '../ui/states.tsx';
import { MoreButton } from '../ui/table.tsx';
import { Plan } from './plan.tsx';
import { paceOf } from './use-run-marks.ts';
import { Value } from './value.tsx';
import { useRefreshOn } from './viewing.ts';

/** As the API gives a record: unpacked, with only the size of a value that its page had no room for. */
type Unpacked<Stored, Values> = Stored extends unknown ? Omit<Stored, keyof Values> & Partial<Values> : never;
type ShownTurn = Unpacked<TurnRecord, { turn: Partial<Turn> }>;
type ShownCall = Unpacked<CallRecord, { prepared: Partial<Prepared>; args: Json; result: Json }>;

const LONGEST_PROSE = 4000;

const CALL_LOOKS: Record<CallRecord['state'], [Tone, string]> = {
  done: ['good', 'Done'],
  failed: ['bad', 'Failed'],
  backoff: ['warn', 'To be tried again'],
  gated: ['warn', 'Needs approval'],
  claimed: ['info', 'Being sent'],
  unknown: ['warn', 'Outcome unknown'],
};

function Prose({ label, text }: { label: string; text: string }): ReactNode {
  return text.length > LONGEST_PROSE ? <Data label={label} value={text} /> : <p className="text">{text}</p>;
}

function CallBody({ asked, record }: { asked: ModelCall | undefined; record: ShownCall | undefined }): ReactNode {
  const edited = record?.approval?.edited;
  const details = record?.state === 'failed' ? record.error.details : undefined;
  const request = (edited ? undefined : asked?.args) ?? record?.args ?? record?.prepared?.request ?? null;
  return (
    <div className="stack">
      {record?.approval && (
        <p className="soft">
          {edited ? 'Edited and approved' : 'Approved'} by {record.approval.by.join(', ')}
        </p>
      )}
      {record?.state === 'failed' && <Notice tone="bad">{record.error.message}</Notice>}
      {record?.state === 'unknown' && <Notice tone="warn">{record.reason}</Notice>}
      <div className="values">
        <Value label={asked && !edited ? 'Arguments' : 'Request'} value={request} />
        {record?.result !== undefined && <Value label="Result" value={record.result} />}
        {details && 'value' in details && <Value label="Details" value={details.value} />}
      </div>
    </div>
  );
}

/** A call that a model asked for has no record while it is first under way, nor if it never left the step. */
function ToolCall({ asked, record, open }: { asked?: ModelCall; record?: ShownCall; open?: boolean }): ReactNode {
  const [isOpen, setOpen] = useState(open ?? false);
  if (asked?.tool === 'update_plan') return <Plan plan={asked.args} />;
  const [tone, state] = record ? CALL_LOOKS[record.state] : [];
  const tool = asked?.tool ?? record?.tool;
  const summary = record?.prepared?.summary;
  return (
    <details className="call" open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <code>{tool}</code>
        <span className="clip soft">{summary !== tool && summary}</span>
        {record && record.attempts > 1 && <span className="soft">{record.attempts} attempts</span>}
        {record?.ms !== undefined && <span className="soft">{formatDuration(record.ms)}</span>}
        {state && <Badge tone={tone}>{state}</Badge>}
      </summary>
      {isOpen && <CallBody asked={asked} record={record} />}
    </details>
  );
}

const STOPS: Partial<Record<Turn['stop'], string>> = { cut_off: 'Cut off', refused: 'Refused' };

function ModelTurn({ record, calls }: { record: ShownTurn; calls: ReadonlyMap<string, ShownCall> }): ReactNode {
  if (record.state === 'stopped') return <Notice tone="warn">{record.overBudget}</Notice>;
  if (record.state === 'backoff') {
    return (
      <Notice tone="warn">
        The model gave no answer to attempt {record.attempts}. The next is at{' '}
        <Time iso={new Date(record.notBefore).toISOString()} />.
      </Notice>
    );
  }
  const { name, model, turn = {}, costUsd, startedAt, endedAt } = record;
  const tokens = turn.tokens && turn.tokens.input + turn.tokens.output;
  const figures = [
    formatDuration(endedAt - startedAt),
    tokens && `${tokens.toLocaleString()} tokens`,
    costUsd && formatUsd(costUsd),
  ];
  return (
    <div className="turn">
      <p className="row">
        <strong>{model}</strong>
        <span className="soft">{figures.filter(Boolean).join(' · ')}</span>
        {turn.stop && STOPS[turn.stop] && <Badge tone="warn">{STOPS[turn.stop]}</Badge>}
      </p>
      {turn.stop === undefined && <p className="soft">This turn is too large to show. The run's export has it.</p>}
      {turn.answer !== undefined ? (
        <Data label="Answer" value={turn.answer} />
      ) : (
        turn.text && <Prose label="Reply" text={turn.text} />
      )}
      {turn.calls?.map((asked, index) => (
        <ToolCall key={asked.id} asked={asked} record={calls.get(`${name}.call[${index}]`)} />
      ))}
    </div>
  );
}

type Effect = ShownTurn | ShownCall;

/** Write & Run tries the script of `turn[n]` as `call[n]`, but all calls are stored first. */
const byAttempt = (a: Effect, b: Effect): number =>
  Number(/\d+/.exec(a.name)) - Number(/\d+/.exec(b.name)) || b.kind.localeCompare(a.kind);

function Conversation({ effects, isScript }: { effects: Effect[]; isScript: boolean }): ReactNode {
  const calls = new Map(effects.flatMap((effect) => (effect.kind === 'call' ? [[effect.name, effect]] : [])));
  const own = effects.filter(({ name }) => !/turn\[\d+\]\.call/.test(name));
  return (isScript ? own.toSorted(byAttempt) : own).map((effect) =>
    effect.kind === 'turn' ? (
      <ModelTurn key={effect.name} record={effect} calls={calls} />
    ) : (
      <ToolCall key={effect.name} record={effect} open={own.length === 1} />
    ),
  );
}

export function Transcript({ step, route, prompt }: { step: StepLineView; route: string; prompt?: Json }): ReactNode {
  const effects = usePages<Effect>(`${route}/transcript`, { everyMs: paceOf(step.status) });
  useRefreshOn(step.status, effects.refetch);
  return (
    <Loaded query={effects}>
      {(list) => (
        <section className="stack" aria-label="Transcript">
          {prompt && (
            <div className="turn prompt">
              <strong>Prompt</strong>
              <Prose label="Prompt" text={asText(prompt)} />
            </div>
          )}
          <Conversation effects={list} isScript={step.type === 'code'} />
          <MoreButton pages={effects} />
          {step.status === 'running' && <p className="soft">At work…</p>}
          {step.status !== 'running' && list.length === 0 && <p className="soft">No call is on record.</p>}
        </section>
      )}
    </Loaded>
  );
}
