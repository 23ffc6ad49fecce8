import {
  keepPreviousData,
  QueryClient,
  type UseInfiniteQueryResult,
  type UseMutationResult,
  type UseQueryResult,
  useInfiniteQuery,
  useMutation,
  useQuery,
} from '@tanstack/react-query';
import type { PageView } from '../../shared/api/views.ts';
import { ApiError, api, withQuery } from './client.ts';

const mayPass = (error: Error): boolean => !(error instanceof ApiError) || error.status === 0 || error.status >= 500;

export const queryClient: QueryClient = new QueryClient({
  defaultOptions: {
    // A host on this machine answers whether or not the browser is online.
    queries: { networkMode: 'always', retry: (failures, error) => failures < 1 && mayPass(error) },
    mutations: { networkMode: 'always' },
  },
});

export interface ReadOptions<Data> {
  /** How often to read again while the page is visible. */
  everyMs?: number | ((data: Data | undefined) => number | false);
  enabled?: boolean;
  /** It never changes, like a release. */
  fixed?: boolean;
  /** When the route changes, the last answer stays in view until the next has come. */
  keep?: boolean;
}

export function useRead<Data>(
  route: string,
  { everyMs, enabled, fixed, keep }: ReadOptions<Data> = {},
): UseQueryResult<Data> {
  return useQuery<Data>({
    queryKey: [route],
    queryFn: ({ signal }) => api<Data>('GET', route, undefined, { signal }),
    refetchInterval: typeof everyMs === 'function' ? ({ state }) => everyMs(state.data) : everyMs,
    placeholderData: keep ? keepPreviousData : undefined,
    staleTime: fixed ? 'static' : 0,
    enabled,
  });
}

export type Pages<Item> = UseInfiniteQueryResult<Item[]>;

/** Its data is the items of every page read so far. */
export function usePages<Item>(
  route: string,
  { everyMs, enabled }: { everyMs?: number | false; enabled?: boolean } = {},
): Pages<Item> {
  return useInfiniteQuery({
    queryKey: [route, 'pages'],
    queryFn: ({ pageParam: cursor, signal }) =>
      api<PageView<Item>>('GET', withQuery(route, { cursor }), undefined, { signal }),
    initialPageParam: '',
    getNextPageParam: ({ cursor }) => cursor,
    select: ({ pages }) => pages.flatMap(({ items }) => items),
    refetchInterval: everyMs,
    enabled,
  });
}

export type Action<Input = void, Answer = unknown> = UseMutationResult<Answer, Error, Input>;

/** A change is never sent again by itself. What is on the page is read again after it, also if it was refused. */
export function useAction<Input = void, Answer = unknown>(
  send: (input: Input) => Promise<Answer>,
): Action<Input, Answer> {
  return useMutation({ mutationFn: send, onSettled: () => void queryClient.invalidateQueries() });
}
