import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CHANGES } from '../../console/builder/changes.ts';
import { openingAfter } from '../../console/builder/opening.ts';
import { sketchOf } from '../../console/builder/sketch.ts';
import { newAgentText, stepStarter } from '../../console/builder/starters.ts';
import { draw } from '../../console/graph/drawing.ts';
import { STEP_LOOKS, TRIGGER_LOOKS } from '../../console/graph/step-looks.ts';
import { EditRefused, readDraft } from '../../shared/definition/edit/index.ts';
import { triggerSchema } from '../../shared/definition/trigger.ts';
import { STEP_TYPES } from '../../shared/steps/index.ts';

function sceneOf({ text, layout = {}, select }) {
  const sketch = sketchOf(readDraft(text).value);
  const drawing = draw(sketch.cards, { positions: layout, editable: true });
  return { text, layout, sketch, drawing, opening: openingAfter(sketch, sketch.spots.get(select)) };
}

function expectDrawable({ drawing: { nodes, edges } }) {
  const byKey = new Map(nodes.map((node) => [node.id, node]));
  expect(byKey.size).toBe(nodes.length);
  for (const { source, sourceHandle, target } of edges) {
    expect(byKey.get(source).handles.map(({ id }) => id)).toContain(sourceHandle);
    expect(byKey.get(target).handles.map(({ type }) => type)).toContain('target');
  }
  const apart = (a, b) => a.position.x + a.width <= b.position.x || a.position.y + a.height <= b.position.y;
  const overlapping = nodes.filter((a) =>
    nodes.some((b) => a !== b && a.parentId === b.parentId && !apart(a, b) && !apart(b, a)),
  );
  expect(overlapping.map(({ id }) => id)).toEqual([]);
}

test('the library has every type of step and trigger', () => {
  expect([...STEP_LOOKS.keys()].sort()).toEqual([...STEP_TYPES.keys()].sort());
  expect([...TRIGGER_LOOKS.keys()].sort()).toEqual(triggerSchema.options.map(({ shape }) => shape.type.value).sort());
});

test('any gestures are made or refused, and leave a graph in which no cards overlap', () => {
  const types = [...STEP_TYPES.keys(), 'forEach', 'parallel', 'while', 'decision'];
  function make(scene, [kind, a, b]) {
    const spots = [...scene.sketch.spots.values()];
    const pick = (list, at) => list[at % list.length];
    const [any, step] = [
      pick(spots, a),
      pick(
        spots.filter((spot) => spot.kind === 'step'),
        b,
      ),
    ];
    const scope = pick([undefined, ...spots.filter((spot) => spot.kind === 'body')], a)?.key;
    if (!step || kind === 'add') return CHANGES.add(scene, stepStarter(pick(types, a)));
    if (kind === 'wire') return any.exits.length > 0 ? CHANGES.wire(scene, any.key, pick(any.exits, b), step.key) : {};
    if (kind === 'drop') return CHANGES.drop(scene, step.key, { scope, position: { x: a - 200, y: b - 200 } });
    return CHANGES[kind](scene, step.key, `named${a}`);
  }
  const kinds = fc.constantFrom('add', 'add', 'add', 'wire', 'drop', 'drop', 'rename', 'duplicate', 'remove');
  const gestures = fc.array(fc.tuple(kinds, fc.nat(500), fc.nat(500)), { minLength: 15, maxLength: 25 });
  const holds = (all) => {
    let scene = sceneOf({ text: newAgentText('any') });
    for (const gesture of all) {
      try {
        scene = sceneOf({ ...scene, ...make(scene, gesture) });
      } catch (error) {
        if (!(error instanceof EditRefused)) throw error;
        expect(error.message).toMatch(/cannot cross|inside itself/);
      }
      expectDrawable(scene);
    }
  };
  fc.assert(fc.property(gestures, holds), { seed: 1, numRuns: 40 });
});

test.each([
  'nodes: []',
  'trigger: 1\nnodes: { a: null, b: { type: { c: 1 }, next: 3 } }',
  'nodes: { a: { type: decision, rules: 1, next: { error: a, gone: b } }, b: { type: end, next: a } }',
  'nodes: { a: { type: parallel, branches: { x: 1, y: { start: a, nodes: { a: { type: forEach, nodes: 2 } } } } } }',
  'nodes: { constructor: { type: think, next: toString }, $trigger: { type: note, next: { error: constructor } } }',
])('a faulty file is still drawn: %s', (text) => expectDrawable(sceneOf({ text })));

test('the longest chain that an agent may have is laid out in order', () => {
  const lines = Array.from({ length: 1000 }, (_, at) => `  n${at}: { type: think, next: n${at + 1} }`);
  const { drawing } = sceneOf({ text: `trigger: { type: manual, next: n0 }\nnodes:\n${lines.join('\n')}` });
  const tops = drawing.nodes.map(({ position }) => position.y);
  expect([...new Set(tops)].sort((a, b) => a - b)).toEqual(tops);
});
