import { MessageSquareText, Workflow } from 'lucide-react';
import { type ReactNode, type SyntheticEvent, useState } from 'react';
import { useLocation } from 'wouter';
import type { DraftSummaryView } from '../../shared/api/draft-views.ts';
import type { PageView } from '../../shared/api/views.ts';
import { slug } from '../../shared/steps/fields.ts';
import { path } from '../api/client.ts';
import { useRead } from '../api/queries.ts';
import { Button } from '../ui/button.tsx';
import { Field } from '../ui/field.tsx';
import { Page } from '../ui/page.tsx';
import { Empty, Failure } from '../ui/states.tsx';
import { useWhyReadOnly } from './why-read-only.tsx';

const TAKEN = 'There is an agent of this name already; choose another';

function NameForm(): ReactNode {
  const navigate = useLocation()[1];
  const drafts = useRead<PageView<DraftSummaryView>>('/v1/drafts');
  const [typed, setTyped] = useState('');
  const name = typed.trim();
  // Some file systems do not tell letter case apart.
  const taken = drafts.data?.items.some((draft) => draft.agent.toLowerCase() === name.toLowerCase());
  const fault = name === '' ? undefined : taken ? TAKEN : slug.safeParse(name).error?.issues[0]?.message;

  function open(event: SyntheticEvent<HTMLFormElement, SubmitEvent>): void {
    event.preventDefault();
    const start = (event.nativeEvent.submitter as HTMLButtonElement).value;
    if (name && !fault) navigate(path`/agents/${name}/edit?new=${start}`);
  }

  return (
    <form className="card stack" style={{ maxWidth: 480 }} onSubmit={open}>
      <Field label="Name" hint="Such as pay-invoice. It names the agent’s file and its addresses." fault={fault}>
        {(control) => <input {...control} required value={typed} onChange={({ target }) => setTyped(target.value)} />}
      </Field>
      <Failure error={drafts.error} retry={drafts.refetch} />
      <div className="row">
        <Button type="submit" value="canvas" look="primary" icon={Workflow}>
          Start on the canvas
        </Button>
        <Button type="submit" value="describe" icon={MessageSquareText}>
          Describe it in words
        </Button>
      </div>
    </form>
  );
}

export default function NewAgentPage(): ReactNode {
  const why = useWhyReadOnly();
  return (
    <Page title="New agent" up={{ label: 'Agents', href: '/agents' }}>
      {why ? <Empty title="You cannot add an agent here">{why}</Empty> : <NameForm />}
    </Page>
  );
}
