import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import type { WaitProgressView, WaitView } from '../../shared/api/views.ts';
import { api, path } from '../api/client.ts';
import { type Action, queryClient, useAction, useRead } from '../api/queries.ts';

const POLL_MS = 4000;

const routeOf = (id: string): string => path`/v1/waits/${id}`;
const shownKey = (id: string): string[] => [routeOf(id), 'shown'];

/** Read once, and again only when the reader asks: each reading is on record as theirs, and they decide on it. */
export const useShownWait = (id: string): UseQueryResult<WaitView> =>
  useQuery({
    queryKey: shownKey(id),
    queryFn: () => api<WaitView>('GET', routeOf(id)),
    staleTime: 'static',
    gcTime: 0,
  });

const progressKey = (id: string): string[] => [`${routeOf(id)}/progress`];

/** Has the wait's status, votes and the hash of its present data, and never the data. */
export const useProgress = (id: string): UseQueryResult<WaitProgressView> =>
  useRead<WaitProgressView>(`${routeOf(id)}/progress`, {
    everyMs: (progress) => (progress?.status ?? 'open') === 'open' && POLL_MS,
  });

interface Decision {
  verb: 'approve' | 'reject' | 'answer' | 'resolve';
  body: object;
}

/** The server refuses it unless the data is still what was shown, so what comes back holds no surprise. */
export function useDecision({ id, dataHash }: WaitView): Action<Decision> {
  return useAction(async ({ verb, body }) => {
    const sent = verb === 'answer' ? body : { ...body, dataHash };
    const decided = await api<WaitView>('POST', `${routeOf(id)}/${verb}`, sent);
    queryClient.setQueryData(shownKey(id), decided);
    queryClient.setQueryData(progressKey(id), decided);
  });
}
