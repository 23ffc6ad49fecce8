import { ArrowUp, RotateCcw, Square } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, type SyntheticEvent, useEffect, useRef, useState } from 'react';
import { describeProgress } from '../../../shared/api/building/events.ts';
import type { DraftsContextView } from '../../../shared/api/draft-views.ts';
import { useRead } from '../../api/queries.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { Empty, Failure, Loaded } from '../../ui/states.tsx';
import { Answer } from './answer.tsx';
import { useConversation } from './use-conversation.ts';
import './talk.css';

interface TalkProps {
  agent: string;
  /** The draft as it stands, or '' for a new agent. */
  text: string;
  /** If it gives a promise that rejects, the refusal is shown and the proposal stays open. */
  onAccept(text: string): unknown;
}

type Choice = NonNullable<DraftsContextView['defaultModel']>;

const modelsIn = ({ connections }: DraftsContextView): string[] =>
  connections.flatMap(({ name, model }) => (model ? name : []));

function ModelChoice(props: { connections: string[]; choice: Choice; onChange(choice: Choice): void }): ReactNode {
  const { connections, choice, onChange } = props;
  return (
    <>
      <select
        aria-label="Model connection"
        value={choice.credentialId}
        onChange={({ target }) => onChange({ credentialId: target.value })}
      >
        {connections.map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
      <input
        aria-label="Model"
        placeholder="Model"
        value={choice.model ?? ''}
        onChange={({ target }) => onChange({ ...choice, model: target.value.trim() || undefined })}
      />
    </>
  );
}

function Talk({ agent, text, onAccept, context }: TalkProps & { context: DraftsContextView }): ReactNode {
  const conversation = useConversation(agent);
  const { exchanges, pending } = conversation;
  const [request, setRequest] = useState('');
  const [chosen, setChosen] = useState<Choice>();
  const choice = chosen ?? context.defaultModel ?? { credentialId: modelsIn(context)[0] as string };
  const box = useRef<HTMLTextAreaElement>(null);
  const newest = useRef<HTMLDivElement>(null);
  const [count, isPending] = [exchanges.length, pending !== undefined];
  useEffect(() => {
    const turn = newest.current;
    if (count > 0 || isPending) turn?.parentElement?.scrollTo({ top: turn.offsetTop - 12 });
  }, [count, isPending]);

  async function submit(event: SyntheticEvent): Promise<void> {
    event.preventDefault();
    if (pending || !request.trim()) return;
    setRequest('');
    box.current?.focus();
    if (!(await conversation.ask({ text, request, ...choice }))) setRequest((typed) => typed || request);
  }
  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === 'Enter' && !event.shiftKey && !event.nativeEvent.isComposing) void submit(event);
  }
  function decide(verdict: 'accepted' | 'discarded'): void {
    conversation.decide(verdict);
    box.current?.focus();
  }
  async function accept(proposed: string): Promise<void> {
    await onAccept(proposed);
    decide('accepted');
  }

  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div className="talk-log" role="log" aria-label="Conversation" tabIndex={0}>
        {count === 0 && !pending && (
          <p className="soft">
            {text
              ? 'Say what should change, such as “Ask a manager first when the total is over 5,000”.'
              : 'Say what starts the agent, what it does, and who approves.'}{' '}
            You see the difference before anything is saved, and nothing is released.
          </p>
        )}
        {exchanges.map((exchange, at) => (
          <div key={at} className="stack" ref={at === count - 1 && !pending ? newest : undefined}>
            <p className="talk-request text">{exchange.request}</p>
            <Answer
              exchange={exchange}
              text={text}
              isLast={at === count - 1 && !pending}
              accept={accept}
              discard={() => decide('discarded')}
            />
          </div>
        ))}
        {pending && (
          <div className="stack" ref={newest}>
            <p className="talk-request text">{pending.request}</p>
            <p className="soft">
              <span role="status">
                {pending.progress ? describeProgress(pending.progress) : 'Reading the project…'}
              </span>{' '}
              {!!pending.progress?.characters && (
                <span aria-hidden>{pending.progress.characters.toLocaleString()} characters</span>
              )}
            </p>
          </div>
        )}
      </div>
      <form className="talk-form" onSubmit={submit}>
        <Failure error={conversation.error} />
        <textarea
          ref={box}
          rows={2}
          aria-label="Your request"
          placeholder={text ? 'Describe a change' : 'Describe the agent'}
          value={request}
          onChange={({ target }) => setRequest(target.value)}
          onKeyDown={onKeyDown}
        />
        <div className="talk-controls">
          <ModelChoice connections={modelsIn(context)} choice={choice} onChange={setChosen} />
          {count > 0 && !pending && <IconButton icon={RotateCcw} label="Start over" onClick={conversation.clear} />}
          {pending ? (
            <Button key="stop" icon={Square} onClick={conversation.stop}>
              Stop
            </Button>
          ) : (
            <Button key="send" type="submit" look="primary" icon={ArrowUp} disabled={!request.trim()}>
              Send
            </Button>
          )}
        </div>
      </form>
    </>
  );
}

/** It fills its parent. The conversation lasts as long as it is rendered. */
export function TalkPanel(props: TalkProps): ReactNode {
  const query = useRead<DraftsContextView>('/v1/drafts-context');
  return (
    <section className="talk" aria-label="Build by conversation">
      <Loaded query={query}>
        {(context) =>
          modelsIn(context).length > 0 ? (
            <Talk {...props} context={context} />
          ) : (
            <Empty title="No model is set" action={<Button onClick={() => query.refetch()}>Look again</Button>}>
              To build by conversation, add a model connection to <code>stepwell.yaml</code> and name it under{' '}
              <code>defaultModel</code>.
            </Empty>
          )
        }
      </Loaded>
    </section>
  );
}
