import { type ReactNode, type RefObject, useCallback, useEffect, useMemo, useRef, useState } from 'react';
import { readDraft } from '../../shared/definition/edit/index.ts';
import { normalText } from '../../shared/definition/source.ts';
import { draw, type Marks } from '../graph/drawing.ts';
import { Button } from '../ui/button.tsx';
import { CodeEditor } from '../ui/code-editor.tsx';
import { Empty } from '../ui/states.tsx';
import { Canvas } from './canvas.tsx';
import { FaultList, faultsByCard } from './fault-list.tsx';
import { Inspector } from './inspector.tsx';
import { Library } from './library.tsx';
import { describeOpening, openingAfter } from './opening.ts';
import { sketchOf } from './sketch.ts';
import { TalkPanel } from './talk/talk-panel.tsx';
import type { Draft } from './use-draft.ts';
import { useFaults } from './use-faults.ts';
import { useGestures } from './use-gestures.ts';

function Tabs<Name extends string>(props: { names: Name[]; shown: Name; onShow(name: Name): void }): ReactNode {
  return (
    <div className="tabs">
      {props.names.map((name) => (
        <button key={name} type="button" aria-pressed={name === props.shown} onClick={() => props.onShow(name)}>
          {name}
        </button>
      ))}
    </div>
  );
}

interface WorkbenchProps {
  name: string;
  draft: Draft;
  marks: Marks;
  describing: boolean;
  searchBox: RefObject<HTMLInputElement | null>;
  /** Why the last gesture was not made, or undefined if it was. */
  onRefusal(error: Error | undefined): void;
  /** Shown above the canvas. */
  children: ReactNode;
}

export function Workbench({
  name,
  draft,
  marks,
  describing,
  searchBox,
  onRefusal,
  children,
}: WorkbenchProps): ReactNode {
  const { text, layout, change } = draft;
  const [view, setView] = useState<'Canvas' | 'YAML'>('Canvas');
  const [side, setSide] = useState<'Settings' | 'Describe'>(describing ? 'Describe' : 'Settings');
  const [selection, setSelection] = useState<{ key?: string; exit?: string }>({});
  const select = useCallback((key: string | undefined) => {
    setSelection({ key });
    if (key !== undefined) setSide('Settings');
  }, []);

  const talking = useRef<HTMLDivElement>(null);
  // On a phone it lies below the canvas.
  useEffect(() => {
    if (side === 'Describe') talking.current?.scrollIntoView({ block: 'nearest' });
  }, [side]);

  const { value, problem } = useMemo(() => readDraft(text), [text]);
  const sketch = useMemo(() => sketchOf(value ?? {}), [value]);
  const check = useFaults(name, text);
  const drawing = useMemo(() => {
    const faults = faultsByCard(sketch, check.faults ?? []);
    return draw(sketch.cards, { positions: layout, marks, faults, editable: true });
  }, [sketch, layout, marks, check.faults]);

  const wire = drawing.edges.find(({ id }) => id === selection.key);
  const selected = sketch.spots.get(wire?.source ?? selection.key ?? '');
  const opening = openingAfter(sketch, selected, wire?.sourceHandle ?? selection.exit);
  const gestures = useGestures({ text, layout, sketch, drawing, opening }, { change, select, onRefusal });
  const untouched = draft.saved.revision === null && text === draft.saved.text;

  function addAt(key: string, exit: string): void {
    setSelection({ key, exit });
    searchBox.current?.focus();
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only hears its fields being left
    <div className="builder" onBlur={draft.endStep}>
      <Library hint={describeOpening(opening)} searchBox={searchBox} onAdd={gestures.add} />
      <div className="middle">
        <div className="bar">
          <Tabs<typeof view> names={['Canvas', 'YAML']} shown={view} onShow={setView} />
          {children}
        </div>
        <div className="drawing">
          <div className={view === 'Canvas' && value ? 'sheet' : 'sheet away'} inert={view !== 'Canvas' || !value}>
            <Canvas drawing={drawing} selected={selection.key} onSelect={select} gestures={gestures} />
          </div>
          {view === 'Canvas' && !value && (
            <div className="sheet">
              <Empty title="The YAML cannot be read" action={<Button onClick={() => setView('YAML')}>Mend it</Button>}>
                {problem}
              </Empty>
            </div>
          )}
          {view === 'YAML' && (
            <div className="sheet">
              <CodeEditor
                label="The agent’s YAML"
                language="yaml"
                size="full"
                value={normalText(text)}
                onChange={gestures.type}
              />
            </div>
          )}
        </div>
        <FaultList check={check} sketch={sketch} onSelect={value ? select : () => setView('YAML')} />
      </div>
      <aside className="side" aria-label="Settings and conversation">
        <Tabs<typeof side> names={['Settings', 'Describe']} shown={side} onShow={setSide} />
        <div className="side-panel" hidden={side !== 'Settings'}>
          {value ? (
            <Inspector sketch={sketch} selected={selected} faults={check.faults} gestures={gestures} onAddAt={addAt} />
          ) : (
            <p className="soft">Settings show once the YAML can be read.</p>
          )}
        </div>
        <div ref={talking} className="side-panel talking" hidden={side !== 'Describe'}>
          <TalkPanel agent={name} text={untouched ? '' : text} onAccept={gestures.replace} />
        </div>
      </aside>
    </div>
  );
}
