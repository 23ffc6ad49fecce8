import { type ReactNode, useMemo, useState } from 'react';
import type { AgentDetailView } from '../../shared/api/views.ts';
import type { Agent, Scope } from '../../shared/definition/agent.ts';
import type { Release } from '../../shared/definition/release.ts';
import type { JsonObject } from '../../shared/values/json.ts';
import { path } from '../api/client.ts';
import { useRead } from '../api/queries.ts';
import { CardGraph } from '../graph/agent-graph.tsx';
import { Badge } from '../ui/badge.tsx';
import { Page } from '../ui/page.tsx';
import { Empty, Loaded, Notice } from '../ui/states.tsx';
import { SettingsPanel } from './forms/settings-panel.tsx';
import { Heading } from './inspector.tsx';
import { sketchOf } from './sketch.ts';

/** A release keeps wiring and bodies apart from settings; the forms read them as a file has them. */
function writtenScope({ start, nodes }: Scope): { start: string; nodes: JsonObject } {
  const written = Object.entries(nodes).map(([id, { type, next, settings, scopes = {} }]) => {
    const bodies = Object.fromEntries(Object.entries(scopes).map(([name, scope]) => [name, writtenScope(scope)]));
    return [id, { type, ...settings, ...(type === 'parallel' ? { branches: bodies } : bodies.body), next }];
  });
  return { start, nodes: Object.fromEntries(written) };
}

function Frozen({ agent }: { agent: Agent }): ReactNode {
  const sketch = useMemo(() => {
    const { start: _start, ...head } = agent;
    return sketchOf({ ...head, nodes: writtenScope(agent).nodes } as JsonObject);
  }, [agent]);
  const [selected, select] = useState<string>();
  const spot = selected === undefined ? undefined : sketch.spots.get(selected);
  return (
    <div className="builder read-only">
      <div className="drawing">
        <CardGraph cards={sketch.cards} selected={selected} onSelect={select} />
      </div>
      <aside className="side" aria-label="Settings">
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
        <div className="side-panel stack" tabIndex={0}>
          <Heading spot={spot}>{spot?.kind === 'step' && <code className="clip">{spot.name}</code>}</Heading>
          <SettingsPanel agent={sketch.written} at={spot?.path ?? []} readOnly />
        </div>
      </aside>
    </div>
  );
}

export function ReadOnly({ name, why }: { name: string; why: ReactNode }): ReactNode {
  const agent = useRead<AgentDetailView>(path`/v1/agents/${name}`);
  const version = agent.data && (agent.data.live ?? (agent.data.hasDraft ? 'draft' : undefined));
  const release = useRead<Release>(path`/v1/agents/${name}/releases/${version ?? ''}`, { enabled: !!version });
  return (
    <Page
      full
      title="Canvas"
      up={{ label: name, href: path`/agents/${name}` }}
      beside={version && <Badge>{version === 'draft' ? 'Draft' : `Release ${version}`}</Badge>}
    >
      <Notice tone="info">This canvas is read-only. {why}</Notice>
      <Loaded query={agent}>
        {() =>
          version ? (
            <Loaded query={release}>{({ bundle }) => <Frozen agent={bundle.agent} />}</Loaded>
          ) : (
            <Empty title="Nothing is live">This agent has no live release to show.</Empty>
          )
        }
      </Loaded>
    </Page>
  );
}
