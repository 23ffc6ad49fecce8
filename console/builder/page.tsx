import './builder.css';
import { type ReactNode, useState } from 'react';
import { Link, useParams, useSearchParams } from 'wouter';
import type { DraftView } from '../../shared/api/draft-views.ts';
import type { AgentDetailView } from '../../shared/api/views.ts';
import { hasStatus, path } from '../api/client.ts';
import { useRead } from '../api/queries.ts';
import { Page } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { Editor } from './editor.tsx';
import { ReadOnly } from './read-only.tsx';
import { newAgentText } from './starters.ts';
import { draftRoute, type Saved } from './use-draft.ts';
import { useWhyReadOnly } from './why-read-only.tsx';

/** With `?new`, an agent that has no file yet opens empty. Its file is written when it is first saved. */
function Editable({ name }: { name: string }): ReactNode {
  const start = useSearchParams()[0].get('new');
  const file = useRead<DraftView>(draftRoute(name));
  const missing = hasStatus(file.error, 404);
  const agent = useRead<AgentDetailView>(path`/v1/agents/${name}`, { enabled: missing && start === null });
  const [first, setFirst] = useState<Saved>();
  if (first) return <Editor name={name} first={first} describing={start === 'describe'} />;
  if (missing && start !== null) setFirst({ text: newAgentText(name), layout: {}, revision: null });
  else if (file.data && file.isFetchedAfterMount && !missing) setFirst(file.data);
  else if (missing && agent.data?.live) return <ReadOnly name={name} why="The project has no draft of this agent." />;
  const create = (
    <Link className="button" href="/new-agent">
      New agent
    </Link>
  );
  return (
    <Page title="Canvas" up={{ label: name, href: path`/agents/${name}` }}>
      {missing ? (
        <Empty title="This agent has no file" action={create}>
          There is no draft of this name in the project’s <code>agents</code> folder.
        </Empty>
      ) : (
        <Loaded query={file}>{() => null}</Loaded>
      )}
    </Page>
  );
}

export default function BuilderPage(): ReactNode {
  const { name } = useParams<{ name: string }>();
  const why = useWhyReadOnly();
  return why ? <ReadOnly key={name} name={name} why={why} /> : <Editable key={name} name={name} />;
}
