import type { ReactNode } from 'react';
import { useMay, useMe } from '../api/me.ts';

/** Undefined if this member may edit agents here. */
export function useWhyReadOnly(): ReactNode {
  const [{ editable }, builds] = [useMe(), useMay('builder')];
  if (editable) return builds ? undefined : 'Editing agents needs the role builder, which an owner can give you.';
  return (
    <>
      Agents are edited in the project’s files: run <code>stepwell dev</code> there, and deploy what you release.
    </>
  );
}
