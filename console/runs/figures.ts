import type { RunView } from '../../shared/api/views.ts';
import { formatUsd } from '../ui/format.tsx';

type Usage = RunView['usage'] | undefined;

/** Up to now, if it has not ended. A browser's clock may be behind the server's. */
export const lengthOf = (from: string, to: string | null): number =>
  Math.max(0, (to === null ? Date.now() : Date.parse(to)) - Date.parse(from));

export const versionName = (version: RunView['version']): string => (version === 'draft' ? 'Draft' : `v${version}`);

export function tokensOf(usage: Usage): string | undefined {
  const tokens = (usage?.inputTokens ?? 0) + (usage?.outputTokens ?? 0);
  return tokens > 0 ? tokens.toLocaleString() : undefined;
}

export function costOf(usage: Usage): string | undefined {
  if (!usage?.modelCalls) return undefined;
  return usage.costUsd === undefined ? 'Unknown' : formatUsd(usage.costUsd);
}
