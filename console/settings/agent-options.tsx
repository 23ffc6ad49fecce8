import type { ReactNode } from 'react';
import type { AgentView, PageView } from '../../shared/api/views.ts';
import { useRead } from '../api/queries.ts';

export function AgentOptions(): ReactNode {
  const { data } = useRead<PageView<AgentView>>('/v1/agents');
  return (
    <>
      <option value="">All agents</option>
      {data?.items.map(({ name }) => (
        <option key={name}>{name}</option>
      ))}
    </>
  );
}
