import { memo, type ReactNode, type Ref, useMemo, useState } from 'react';
import type { ToolsView } from '../../shared/api/routes/tools.ts';
import { STEP_TYPES } from '../../shared/steps/index.ts';
import { useRead } from '../api/queries.ts';
import { StepIcon } from '../graph/parts.tsx';
import { GROUPS, type Look, STEP_LOOKS, stepLook, TRIGGER_LOOKS } from '../graph/step-looks.ts';
import { Button } from '../ui/button.tsx';
import { Failure } from '../ui/states.tsx';
import { type Starter, stepStarter, toolStarter, triggerStarter } from './starters.ts';

export const DRAGGED = 'application/x-stepwell-step';
const TOOLS_AT_FIRST = 6;

interface Entry {
  look: Look;
  about: string;
  starter: Starter;
}

const BUILT_IN: Entry[] = [
  ...[...TRIGGER_LOOKS].map(([type, look]) => ({
    look,
    about: 'Becomes the trigger of this agent.',
    starter: triggerStarter(type),
  })),
  ...[...STEP_LOOKS].map(([type, look]) => ({
    look,
    about: STEP_TYPES.get(type)?.summary ?? '',
    starter: stepStarter(type),
  })),
];

/** Those whose name matches come first. */
function search(entries: Entry[], query: string): Entry[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const has = (text: string): boolean => words.every((word) => text.toLowerCase().includes(word));
  const named = entries.filter(({ look, starter }) => has(`${look.label} ${starter.node.type}`));
  return named.length > 0 ? named : entries.filter(({ look, about }) => has(`${look.label} ${look.group} ${about}`));
}

function Entries({ entries, onAdd }: { entries: Entry[]; onAdd(starter: Starter): void }): ReactNode {
  return entries.map(({ look, about, starter }) => (
    <button
      key={look.label}
      type="button"
      className="entry"
      title={about}
      draggable
      onDragStart={({ dataTransfer }) => dataTransfer.setData(DRAGGED, JSON.stringify(starter))}
      onClick={() => onAdd(starter)}
    >
      <StepIcon look={look} />
      <span className="clip">{look.label}</span>
    </button>
  ));
}

interface LibraryProps {
  /** Where a step that is chosen will go. */
  hint: string;
  searchBox: Ref<HTMLInputElement>;
  onAdd(starter: Starter): void;
}

export const Library = memo(({ hint, searchBox, onAdd }: LibraryProps): ReactNode => {
  const tools = useRead<ToolsView>('/v1/tools');
  const [query, setQuery] = useState('');
  const [everyTool, showEveryTool] = useState(false);
  const found = useMemo(() => {
    const offered = (tools.data?.items ?? []).filter(({ policy }) => policy !== 'deny');
    const isOwn = ({ name }: { name: string }): number => Number(/^workspace\.|^agent\.|^[^.]*$/.test(name));
    const actions = offered
      .toSorted((a, b) => isOwn(a) - isOwn(b))
      .map(({ name, description }) => ({
        look: { ...stepLook('action'), label: name },
        about: description,
        starter: toolStarter(name),
      }));
    return search([...BUILT_IN, ...actions], query);
  }, [tools.data, query]);
  const groups = GROUPS.map((group) => ({ group, entries: found.filter(({ look }) => look.group === group) }));

  function add(starter: Starter): void {
    setQuery('');
    onAdd(starter);
  }
  function addBest(): void {
    const shown = groups.flatMap(({ entries }) => entries);
    const best = shown.find(({ look }) => look.label.toLowerCase() === query.trim().toLowerCase()) ?? shown[0];
    if (best && query.trim()) add(best.starter);
  }

  return (
    <section className="library" aria-label="Library">
      <input
        ref={searchBox}
        type="search"
        aria-label="Search the library"
        aria-describedby="library-hint"
        placeholder="Search steps"
        value={query}
        onChange={({ target }) => setQuery(target.value)}
        onKeyDown={({ key, nativeEvent }) => key === 'Enter' && !nativeEvent.isComposing && addBest()}
      />
      <p id="library-hint" className="soft" role="status">
        {hint}
      </p>
      <div className="entries">
        {found.length === 0 && <p className="soft">Nothing matches.</p>}
        {groups.map(({ group, entries }) => {
          const cut = group === 'By Connector' && !everyTool && !query && entries.length > TOOLS_AT_FIRST;
          return (
            entries.length > 0 && (
              <details key={group} open>
                <summary>{group}</summary>
                <Entries entries={cut ? entries.slice(0, TOOLS_AT_FIRST) : entries} onAdd={add} />
                {cut && (
                  <Button look="quiet" onClick={() => showEveryTool(true)}>
                    Show all {entries.length}
                  </Button>
                )}
              </details>
            )
          );
        })}
        <Failure error={tools.error} retry={tools.refetch} />
      </div>
    </section>
  );
});
