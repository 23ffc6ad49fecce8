import type { Backend } from '../shared/runs/backend.ts';
import { listAgents } from '../shared/workspace/agents.ts';
import { readBundle } from '../shared/workspace/bundles.ts';

export interface OwnEvents {
  deliver(event: { type: string; detail: string }): Promise<void>;
  /** Call when the organization's drafts may have changed. */
  reconsider(organization: string): void;
}

/** An agent with no draft counts, since a promotion can give it any trigger. */
async function mayListen(backend: Backend, organization: string): Promise<boolean> {
  for (const { draft } of await listAgents(backend, organization)) {
    if (!draft || (await readBundle(backend, organization, draft.hash)).agent.trigger.type === 'event') return true;
  }
  return false;
}

/** Offers the host's own events to its agents. Where none listens, the end of a run does not go through them all. */
export function ownEvents(backend: Backend): OwnEvents {
  const listening = new Map<string, boolean>();
  let loads = 0;
  return {
    async deliver(event) {
      const { organization } = JSON.parse(event.detail) as { organization: string };
      const seen = loads;
      const listens = listening.get(organization) ?? (await mayListen(backend, organization));
      if (seen === loads) listening.set(organization, listens);
      if (listens) await (await import('../shared/triggers/event.ts')).putOwnEvent(backend, event);
    },
    reconsider(organization) {
      loads += 1;
      listening.delete(organization);
    },
  };
}
