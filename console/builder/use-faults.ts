import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import type { DraftView } from '../../shared/api/draft-views.ts';
import { api } from '../api/client.ts';
import { draftRoute } from './use-draft.ts';

export type Faults = DraftView['faults'];

const PAUSE_MS = 250;

export interface Check {
  /** The last that were found, until the text as it stands has been checked. */
  faults: Faults | undefined;
  /** They are those of the text as it stands. */
  current: boolean;
  error: Error | null;
  refetch(): unknown;
}

/** Has the server check the text whenever typing pauses. */
export function useFaults(agent: string, text: string): Check {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(text), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  const route = `${draftRoute(agent)}/check`;
  const { data, error, refetch, isPlaceholderData } = useQuery({
    queryKey: [route, { text: settled }],
    queryFn: ({ signal }) => api<{ faults: Faults }>('POST', route, { text: settled }, { signal }),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return {
    faults: data?.faults,
    current: data !== undefined && settled === text && !isPlaceholderData,
    error,
    refetch,
  };
}
