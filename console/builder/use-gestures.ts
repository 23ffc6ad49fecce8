import { useLayoutEffect, useRef, useState } from 'react';
import { EditRefused } from '../../shared/definition/edit/index.ts';
import { CHANGES, type Change, type Scene } from './changes.ts';
import type { Draft } from './use-draft.ts';
import { typingIn } from './use-shortcuts.ts';

type Given<Make> = Make extends (scene: Scene, ...given: infer Rest) => Change ? Rest : never;
export type Gestures = { [Name in keyof typeof CHANGES]: (...given: Given<(typeof CHANGES)[Name]>) => void };

interface Outlets {
  change: Draft['change'];
  select(key: string | undefined): void;
  onRefusal(error: Error | undefined): void;
}

/** Typing in one field is one step to undo, and so is moving one card with the arrow keys. */
function sourceOf(gesture: string): unknown {
  if (gesture === 'nudge') return document.activeElement;
  return gesture === 'edit' || gesture === 'type' ? typingIn() : undefined;
}

/** The functions never change, so that nothing renders again on their account. */
export function useGestures(scene: Scene, outlets: Outlets): Gestures {
  const latest = useRef({ scene, ...outlets });
  useLayoutEffect(() => {
    latest.current = { scene, ...outlets };
  });

  function perform(name: string, make: (scene: Scene) => Change): void {
    const now = latest.current;
    try {
      const { select, ...version } = make(now.scene);
      // A second edit may come before the next render.
      now.scene = { ...now.scene, ...version };
      now.change(version, sourceOf(name));
      if (select !== undefined) now.select(select ?? undefined);
      now.onRefusal(undefined);
    } catch (error) {
      if (!(error instanceof EditRefused)) throw error;
      now.onRefusal(error);
    }
  }

  return useState(() => {
    const makers = Object.entries(CHANGES) as [string, (scene: Scene, ...given: unknown[]) => Change][];
    const bound = makers.map(([name, make]) => [
      name,
      (...given: unknown[]) => perform(name, (at) => make(at, ...given)),
    ]);
    return Object.fromEntries(bound) as Gestures;
  })[0];
}
