import { Pause } from 'lucide-react';
import type { ReactNode } from 'react';
import type { AgentView } from '../../shared/api/views.ts';
import { useMay, useMe } from '../api/me.ts';
import { Badge } from '../ui/badge.tsx';

export function useMayEdit(): boolean {
  const { editable } = useMe();
  return useMay('builder') && editable;
}

export function Standing({ live, paused }: AgentView): ReactNode {
  return (
    <>
      {live === null ? <Badge>Not released</Badge> : <Badge tone="good">Release {live}</Badge>}
      {paused && (
        <Badge tone="warn" icon={Pause}>
          Paused
        </Badge>
      )}
    </>
  );
}
