import type { UseQueryResult } from '@tanstack/react-query';
import { type ReactNode, useMemo } from 'react';
import type { ReleaseContentView } from '../../shared/api/agent-views.ts';
import { path } from '../api/client.ts';
import { useRead } from '../api/queries.ts';
import { Difference } from '../ui/difference.tsx';
import { Loaded } from '../ui/states.tsx';
import { releaseText } from './release-text.ts';

/** A release's number, or `draft`. */
export type Version = string;

export const versionName = (version: Version): string => (version === 'draft' ? 'Draft' : `Release ${version}`);

export const useRelease = (agent: string, version: Version): UseQueryResult<ReleaseContentView> =>
  useRead(path`/v1/agents/${agent}/releases/${version}`, { fixed: version !== 'draft' });

function Texts({ old, fresh }: { old: ReleaseContentView; fresh: ReleaseContentView }): ReactNode {
  const [before, after] = useMemo(() => [releaseText(old.bundle), releaseText(fresh.bundle)] as const, [old, fresh]);
  if (old.hash === fresh.hash) return <p className="soft">These two are the same.</p>;
  const label = `From ${versionName(String(old.version))} to ${versionName(String(fresh.version))}`;
  return <Difference before={before} after={after} label={label} />;
}

export function Compare({ agent, from, to }: { agent: string; from: Version; to: Version }): ReactNode {
  const [before, after] = [useRelease(agent, from), useRelease(agent, to)];
  return (
    <Loaded query={before}>
      {(old) => <Loaded query={after}>{(fresh) => <Texts old={old} fresh={fresh} />}</Loaded>}
    </Loaded>
  );
}
