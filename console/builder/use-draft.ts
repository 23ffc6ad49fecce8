import { useCallback, useState } from 'react';
import type { DraftView } from '../../shared/api/draft-views.ts';
import { api, hasStatus, path } from '../api/client.ts';
import { queryClient, useRead } from '../api/queries.ts';
import { type History, record, redo, sameLayout, sameVersion, undo, type Version } from './history.ts';

const LOOK_EVERY_MS = 2000;

/** The file as it was when last read or saved. It has no revision while there is no file. */
export interface Saved extends Version {
  revision: string | null;
}

export const draftRoute = (agent: string): string => path`/v1/drafts/${agent}`;

interface State {
  history: History;
  saved: Saved;
  saving: boolean;
}

export interface Draft extends Version {
  saved: Saved;
  unsaved: boolean;
  saving: boolean;
  /** The file, if it has changed under unsaved work. */
  rival: Saved | undefined;
  /** The file was there, and is gone. */
  removed: boolean;
  change(next: Partial<Version>, source?: unknown): void;
  /** What follows is a new step to undo, even from the same source. */
  endStep(): void;
  undo: (() => void) | undefined;
  redo: (() => void) | undefined;
  /** Whichever side is not kept is one undo away. */
  settle(keep: 'mine' | 'file'): void;
  save(): Promise<DraftView>;
}

const savedOf = ({ text, layout, revision }: Saved): Saved => ({ text, layout, revision });

/** Takes the file's text, and its positions unless some were moved here. */
function follow(state: State, file: Saved): State {
  const { layout } = state.history.present;
  const next = { text: file.text, layout: sameLayout(layout, state.saved.layout) ? file.layout : layout };
  return { ...state, history: record(state.history, next), saved: savedOf(file) };
}

function overrule(state: State, file: Saved): State {
  return { ...state, history: record(follow(state, file).history, state.history.present), saved: savedOf(file) };
}

export function useDraft(agent: string, first: Saved): Draft {
  const route = draftRoute(agent);
  const [state, setState] = useState<State>(() => ({
    history: { past: [], present: { text: first.text, layout: first.layout }, future: [] },
    saved: savedOf(first),
    saving: false,
  }));
  const { history, saved, saving } = state;
  const { present } = history;
  const file = useRead<DraftView>(route, { everyMs: LOOK_EVERY_MS, enabled: saved.revision !== null && !saving });
  const gone = hasStatus(file.error, 404);
  const removed = gone && saved.revision !== null;
  const changed = !saving && !gone && file.data?.revision !== saved.revision ? file.data : undefined;
  const agrees = present.text === saved.text || present.text === changed?.text;
  if (changed && agrees) setState(follow(state, changed));

  const step = useCallback(
    (move: (history: History) => History) => setState((now) => ({ ...now, history: move(now.history) })),
    [],
  );
  const change: Draft['change'] = useCallback(
    (next, source) => step((now) => record(now, { ...now.present, ...next }, source)),
    [step],
  );

  async function save(): Promise<DraftView> {
    setState((now) => ({ ...now, saving: true }));
    try {
      const answer = await api<DraftView>('PUT', route, { ...present, revision: removed ? null : saved.revision });
      // A read that began earlier would bring back the old file.
      await queryClient.cancelQueries({ queryKey: [route] });
      queryClient.setQueryData([route], answer);
      setState((now) => ({ ...now, saved: { ...present, revision: answer.revision } }));
      return answer;
    } catch (error) {
      if (hasStatus(error, 409)) await file.refetch();
      throw error;
    } finally {
      setState((now) => ({ ...now, saving: false }));
    }
  }

  return {
    ...present,
    saved,
    unsaved: removed || !sameVersion(present, saved),
    saving,
    rival: agrees ? undefined : changed,
    removed,
    change,
    endStep: () => history.source !== undefined && step((now) => ({ ...now, source: undefined })),
    undo: history.past.length > 0 ? () => step(undo) : undefined,
    redo: history.future.length > 0 ? () => step(redo) : undefined,
    settle: (keep) => changed && setState((now) => (keep === 'file' ? follow : overrule)(now, changed)),
    save,
  };
}
