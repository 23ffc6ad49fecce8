import { createContext, use, useEffect, useRef } from 'react';
import type { OutlineView } from '../../shared/api/outline/views.ts';
import type { AgentNode } from '../../shared/definition/agent.ts';
import type { Pages } from '../api/queries.ts';

export interface Viewing {
  run: OutlineView;
  /** Its path in the API. */
  route: string;
  nodeAt(path: string): AgentNode | undefined;
  /** The path of a step or an item. It is open, and so is all that lies around it. */
  chosen: string;
  choose(path: string): void;
}

export const ViewingContext = createContext<Viewing | undefined>(undefined);

export const useViewing = (): Viewing => use(ViewingContext) as Viewing;

export const isWithin = (inner: string, outer: string): boolean =>
  inner === outer || inner.startsWith(`${outer}.`) || inner.startsWith(`${outer}[`);

/** Reads once more when `state` changes: polling stops as a step ends, and would miss the last of it. */
export function useRefreshOn(state: unknown, refetch: () => unknown): void {
  const seen = useRef(state);
  useEffect(() => {
    if (seen.current !== state && seen.current !== undefined) void refetch();
    seen.current = state;
  }, [state, refetch]);
}

/** Reads page after page for as long as more is `wanted`, and says whether it is still doing so. */
export function useLookingOn<Item>(pages: Pages<Item>, wanted: boolean): boolean {
  const { hasNextPage, isError, isFetching, fetchNextPage } = pages;
  const isLooking = wanted && hasNextPage && !isError;
  useEffect(() => {
    if (isLooking && !isFetching) void fetchNextPage();
  });
  return isLooking;
}
