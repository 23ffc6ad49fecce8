import './agents.css';
import { List, Pause, Play, Workflow } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link, useLocation, useParams } from 'wouter';
import type { AgentDetailView } from '../../shared/api/views.ts';
import { api, path, withQuery } from '../api/client.ts';
import { useMay } from '../api/me.ts';
import { useAction, useRead } from '../api/queries.ts';
import { StartRunDialog } from '../runs/start-run.tsx';
import { Button } from '../ui/button.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { Page } from '../ui/page.tsx';
import { Failure, Loaded, Notice } from '../ui/states.tsx';
import { Activity } from './activity.tsx';
import { useRelease } from './compare.tsx';
import { Releases } from './releases.tsx';
import { Standing, useMayEdit } from './standing.tsx';
import { Trigger } from './trigger.tsx';

/** An agent whose file is gone and that was never released still has a record, and its runs. */
const isStartable = ({ live, hasDraft }: AgentDetailView): boolean => hasDraft || live !== null;

function Actions({ agent }: { agent: AgentDetailView }): ReactNode {
  const { name, paused } = agent;
  const [mayBuild, mayStart, mayEdit] = [useMay('builder'), useMay('operator'), useMayEdit()];
  const [dialog, open] = useState<'start' | 'pause'>();
  const [, navigate] = useLocation();
  const close = (): void => open(undefined);
  const takesRuns = !paused && isStartable(agent);
  return (
    <div className="row agent-actions">
      <Link className="button" href={withQuery('/runs', { agent: name })}>
        <List aria-hidden />
        Runs
      </Link>
      {isStartable(agent) && (
        <Link className="button" href={path`/agents/${name}/edit`}>
          <Workflow aria-hidden />
          {mayEdit && agent.hasDraft ? 'Edit' : 'View'}
        </Link>
      )}
      {mayBuild && takesRuns && (
        <Button icon={Pause} onClick={() => open('pause')}>
          Pause
        </Button>
      )}
      {mayStart && takesRuns && (
        <Button look="primary" icon={Play} onClick={() => open('start')}>
          Start a run
        </Button>
      )}
      {dialog === 'start' && (
        <StartRunDialog agent={name} onStarted={(id) => navigate(path`/runs/${id}`)} onClose={close} />
      )}
      {dialog === 'pause' && (
        <FormDialog
          title={`Pause ${name}`}
          verb="Pause"
          danger
          submit={() => api('POST', path`/v1/agents/${name}/pause`)}
          onClose={close}
        >
          <p>It starts no new run until it is resumed. Runs that are open go on.</p>
        </FormDialog>
      )}
    </div>
  );
}

function Paused({ name }: { name: string }): ReactNode {
  const resume = useAction(() => api('POST', path`/v1/agents/${name}/resume`));
  const action = useMay('builder') && (
    <Button icon={Play} disabled={resume.isPending} onClick={() => resume.mutate()}>
      Resume
    </Button>
  );
  return (
    <>
      <Notice tone="warn" action={action}>
        This agent is paused, and starts no run. Runs that are open go on.
      </Notice>
      <Failure error={resume.error} />
    </>
  );
}

function Description({ agent: { name, hasDraft, live } }: { agent: AgentDetailView }): ReactNode {
  const description = useRelease(name, hasDraft ? 'draft' : String(live)).data?.bundle.agent.description;
  return description && <p className="soft text">{description}</p>;
}

export default function AgentPage(): ReactNode {
  const { name = '' } = useParams<{ name: string }>();
  const query = useRead<AgentDetailView>(path`/v1/agents/${name}`, { everyMs: 15_000 });
  const { data } = query;
  return (
    <Page
      key={name}
      title={name}
      up={{ label: 'Agents', href: '/agents' }}
      beside={data && <Standing {...data} />}
      actions={data && <Actions agent={data} />}
    >
      <Loaded query={query}>
        {(agent) => (
          <div className="stack agent-parts">
            {isStartable(agent) ? (
              <Description agent={agent} />
            ) : (
              <Notice tone="plain">Its file is gone and it has no release, so only its runs are left.</Notice>
            )}
            {agent.paused && <Paused name={name} />}
            <Activity agent={name} />
            {isStartable(agent) && <Trigger agent={name} />}
            {isStartable(agent) && <Releases agent={agent} />}
          </div>
        )}
      </Loaded>
    </Page>
  );
}
