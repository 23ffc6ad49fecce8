import { type ReactNode, useState } from 'react';
import type { AgentDetailView } from '../../shared/api/views.ts';
import { api, path } from '../api/client.ts';
import { useMay } from '../api/me.ts';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { Time } from '../ui/format.tsx';
import { Empty } from '../ui/states.tsx';
import { type Column, Table } from '../ui/table.tsx';
import { Compare, type Version, versionName } from './compare.tsx';

type Release = AgentDetailView['releases'][number];

const SHOWN_AT_FIRST = 8;

const moveTo = ({ live }: AgentDetailView, version: number): { route: string; verb: string; title: string } =>
  live !== null && version < live
    ? { route: 'rollback', verb: 'Roll back', title: `Roll back to release ${version}` }
    : { route: 'promote', verb: 'Promote', title: `Promote release ${version}` };

function MoveDialog({
  agent,
  version,
  onClose,
}: {
  agent: AgentDetailView;
  version: number;
  onClose(): void;
}): ReactNode {
  // It says the same until it closes, though the live release changes under it.
  const [{ route, verb, title, live }] = useState({ ...moveTo(agent, version), live: agent.live });
  const submit = (): Promise<unknown> => api('POST', path`/v1/agents/${agent.name}/${route}`, { version });
  return (
    <FormDialog wide {...{ title, verb, submit, onClose }}>
      <p>
        Release {version} becomes live at once. Runs that are open keep the release they began with.
        {agent.hasDraft && ' On this host, triggers go on starting the draft.'}
      </p>
      {live !== null && <Compare agent={agent.name} from={String(live)} to={String(version)} />}
    </FormDialog>
  );
}

/** `versions` are newest first, and at least two. */
function Comparison({ agent, versions }: { agent: string; versions: Version[] }): ReactNode {
  const [chosen, choose] = useState<{ From?: Version; To?: Version }>({});
  const ends = { From: versions[1] as Version, To: versions[0] as Version, ...chosen };
  return (
    <section className="stack" aria-label="Difference">
      <div className="row">
        <h2>Difference</h2>
        <div className="row end">
          {(['From', 'To'] as const).map((end) => (
            <label key={end} className="row">
              <span className="soft">{end}</span>
              <select
                aria-label={end}
                value={ends[end]}
                onChange={({ target }) => choose({ ...ends, [end]: target.value })}
              >
                {versions.map((version) => (
                  <option key={version} value={version}>
                    {versionName(version)}
                  </option>
                ))}
              </select>
            </label>
          ))}
        </div>
      </div>
      <Compare agent={agent} from={ends.From} to={ends.To} />
    </section>
  );
}

function columnsFor(agent: AgentDetailView, move: ((version: number) => void) | undefined): Column<Release>[] {
  const action = ({ version }: Release): ReactNode => {
    const { verb, title } = moveTo(agent, Number(version));
    if (version === agent.live) return <Badge tone="good">Live</Badge>;
    return (
      move && (
        <Button aria-label={title} onClick={() => move(Number(version))}>
          {verb}
        </Button>
      )
    );
  };
  return [
    { title: 'Release', cell: ({ version }) => <strong>{version}</strong> },
    { title: 'Registered', cell: ({ registeredAt }) => <Time iso={registeredAt} /> },
    { title: 'Content', className: 'roomy', cell: ({ hash }) => <code title={hash}>{hash.slice(0, 12)}</code> },
    { title: 'Standing', untitled: true, className: 'right', cell: action },
  ];
}

export function Releases({ agent }: { agent: AgentDetailView }): ReactNode {
  const may = useMay('builder');
  const [moving, move] = useState<number>();
  const [all, showAll] = useState(false);
  const releases = agent.releases.toReversed();
  const rows = releases.filter(({ version }, at) => all || at < SHOWN_AT_FIRST || version === agent.live);
  const versions = [...(agent.hasDraft ? ['draft'] : []), ...releases.map(({ version }) => String(version))];
  return (
    <>
      <section className="stack">
        <h2>Releases</h2>
        {releases.length === 0 ? (
          <Empty title="Not released yet">
            A release freezes the draft, with its skills and child agents. Make one on the canvas, or with{' '}
            <code>stepwell release {agent.name}</code>.
          </Empty>
        ) : (
          <Table
            label="Releases"
            columns={columnsFor(agent, may ? move : undefined)}
            rows={rows}
            keyOf={({ hash, version }) => `${version} ${hash}`}
          />
        )}
        {rows.length < releases.length && <Button onClick={() => showAll(true)}>Show all {releases.length}</Button>}
      </section>
      {versions.length > 1 && <Comparison agent={agent.name} versions={versions} />}
      {moving !== undefined && <MoveDialog agent={agent} version={moving} onClose={() => move(undefined)} />}
    </>
  );
}
