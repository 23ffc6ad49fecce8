import { useEffect, useRef, useState } from 'react';
import { proposalIn } from '../../../shared/api/building/events.ts';
import type { ProgressView, ProposalView, WishView } from '../../../shared/api/building/views.ts';
import { send } from '../../api/client.ts';

export interface Exchange {
  request: string;
  /** The draft that the request was about. */
  before: string;
  proposal: ProposalView;
  verdict?: 'accepted' | 'discarded';
}

interface Conversation {
  exchanges: Exchange[];
  pending: { request: string; progress?: ProgressView } | undefined;
  error: Error | null;
  /** False if it was stopped or refused. */
  ask(wish: Omit<WishView, 'earlier'>): Promise<boolean>;
  stop(): void;
  /** Of the last proposal. */
  decide(verdict: Exchange['verdict']): void;
  clear(): void;
}

export function useConversation(agent: string): Conversation {
  const [exchanges, setExchanges] = useState<Exchange[]>([]);
  const [pending, setPending] = useState<Conversation['pending']>();
  const [error, setError] = useState<Error | null>(null);
  const asking = useRef<AbortController>(undefined);
  useEffect(() => () => asking.current?.abort(), []);

  async function ask(wish: Omit<WishView, 'earlier'>): Promise<boolean> {
    const { request, text: before } = wish;
    asking.current = new AbortController();
    const { signal } = asking.current;
    const earlier = exchanges.map(({ request, proposal, verdict }) => ({
      request,
      reply: proposal.reply,
      attempts: proposal.attempts.length,
      accepted: verdict === 'accepted',
    }));
    const last = exchanges.at(-1);
    const proposed = last?.verdict ? undefined : last?.proposal.draft?.text;
    setError(null);
    setPending({ request });
    try {
      const response = await send('POST', '/v1/drafts-proposals', { ...wish, agent, earlier, proposed }, { signal });
      const proposal = await proposalIn(response, (progress) => setPending({ request, progress }));
      setExchanges((all) => [...all, { request, before, proposal }]);
      return true;
    } catch (fault) {
      if (!signal.aborted) setError(fault as Error);
      return false;
    } finally {
      setPending(undefined);
    }
  }

  return {
    exchanges,
    pending,
    error,
    ask,
    stop: () => asking.current?.abort(),
    decide: (verdict) => setExchanges((all) => all.map((one) => (one === all.at(-1) ? { ...one, verdict } : one))),
    clear() {
      setExchanges([]);
      setError(null);
    },
  };
}
