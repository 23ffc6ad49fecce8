import type { ReactNode } from 'react';
import type { TriggerView } from '../../shared/api/agent-views.ts';
import { path } from '../api/client.ts';
import { useRead } from '../api/queries.ts';
import { triggerLook } from '../graph/step-looks.ts';
import { CopyButton } from '../ui/button.tsx';
import { Facts } from '../ui/data.tsx';
import { Time } from '../ui/format.tsx';
import { Loaded } from '../ui/states.tsx';

const LABELS: Record<keyof TriggerView['addresses'], string> = {
  webhook: 'Webhook',
  form: 'Form',
  chat: 'Chat',
  widget: 'Widget',
  telegram: 'Telegram',
  whatsapp: 'WhatsApp',
  mail: 'Mail',
  api: 'API',
};

export function TriggerName({ type }: { type: string }): ReactNode {
  const { icon: Icon, label } = triggerLook(type);
  return (
    <span className="trigger-name">
      <Icon aria-hidden />
      {label}
    </span>
  );
}

function Address({ kind, text }: { kind: keyof typeof LABELS; text: string }): ReactNode {
  const isPage = kind === 'form' || kind === 'chat';
  return (
    <span className="address">
      <code>
        {isPage ? (
          <a href={text} target="_blank" rel="noreferrer">
            {text}
          </a>
        ) : (
          text
        )}
      </code>
      <CopyButton text={text} label={`Copy: ${LABELS[kind]}`} />
    </span>
  );
}

function Firings({ times }: { times: string[] }): ReactNode {
  if (times.length === 0) return <span className="soft">None while it is paused</span>;
  return (
    <ol className="firings">
      {times.map((at) => (
        <li key={at}>
          <Time iso={at} />
        </li>
      ))}
    </ol>
  );
}

function factsOf({ type, version, addresses, recurrence, nextFirings }: TriggerView): Record<string, ReactNode> {
  const places = Object.entries(addresses) as [keyof typeof LABELS, string][];
  return {
    Type: <TriggerName type={type} />,
    Starts: version === 'draft' ? 'The draft, as it was last saved without faults' : `Release ${version}`,
    Repeats:
      recurrence &&
      ('every' in recurrence ? (
        `Every ${recurrence.every}`
      ) : (
        <>
          <code>{recurrence.cron}</code> in {recurrence.timezone}
        </>
      )),
    Next: recurrence && <Firings times={nextFirings} />,
    ...Object.fromEntries(places.map(([kind, text]) => [LABELS[kind], <Address key={kind} kind={kind} text={text} />])),
  };
}

export function Trigger({ agent }: { agent: string }): ReactNode {
  const query = useRead<TriggerView>(path`/v1/agents/${agent}/trigger`, { everyMs: 30_000 });
  return (
    <section className="stack">
      <h2>Trigger</h2>
      <Loaded query={query}>
        {(trigger) => (
          <div className="card">
            <Facts of={factsOf(trigger)} />
          </div>
        )}
      </Loaded>
    </section>
  );
}
