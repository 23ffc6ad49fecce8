import { readFileSync } from 'node:fs';
import { describe, expect, it, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { STEP_TYPES } from '../../shared/steps/index.ts';
import { startDestination } from '../support/destination.ts';
import { embeddedHost } from '../support/embedded.ts';
import { LEE, openStage } from '../support/stage.ts';

const page = readFileSync(new URL('../../docs/steps.md', import.meta.url), 'utf8');
const [, ...parts] = page.split(/^## /m);
const sections = new Map(parts.map((text) => [text.slice(0, text.indexOf('\n')), text]));

const blocksIn = (text, language) =>
  [...text.matchAll(/^```(\w+)\n([\s\S]*?)^```/gm)].filter((block) => block[1] === language).map((block) => block[2]);

/** An agent, and what its closing comments say. */
const examplesIn = (text) =>
  blocksIn(text, 'yaml').map((source) => ({
    source,
    agent: parse(source),
    ...parse((source.match(/(?<=^# ).*/gm) ?? []).join('\n')),
  }));
const examples = examplesIn(page);

function filesFor({ agent, source }) {
  const children = examples.filter((other) =>
    Object.values(agent.nodes).some((node) => node.agent === other.agent.name),
  );
  const skills = blocksIn(page, 'markdown').map((text) => [/<!-- (.*) -->/.exec(text)[1], text]);
  const agents = [{ agent, source }, ...children].map((each) => [`agents/${each.agent.name}.yaml`, each.source]);
  return Object.fromEntries([...skills, ...agents]);
}

describe.each([...STEP_TYPES.keys()])('%s', (type) => {
  const section = sections.get(type) ?? '';

  it('has an example', () => {
    const types = examplesIn(section).flatMap(({ agent }) => Object.values(agent.nodes).map((node) => node.type));
    expect(types, `Add "## ${type}" with an example to docs/steps.md`).toContain(type);
  });
});

it.each(examples)('the example $agent.name gives the output shown', async (example) => {
  const { agent, input, model, turns, server, person, output } = example;
  const erp = await startDestination();
  onTestFinished(() => erp.close());
  erp.answer('/bills', { body: server });
  const connections = {
    erp: { type: 'http', baseUrl: erp.url },
    demo: { type: 'scripted', replies: turns ?? [model ?? ''] },
  };
  const stage = await openStage(embeddedHost({ inMemory: true }), {
    config: { connections, defaultModel: { credentialId: 'demo', model: 'demo' } },
    files: filesFor(example),
  });
  onTestFinished(() => stage.close());

  const { id, waits } = await stage.run(agent.name, input);
  expect(waits).toHaveLength(person === undefined ? 0 : 1);
  for (const wait of waits) {
    const answer = wait.kind === 'question' ? ['answer', LEE, { answer: person }] : [person, LEE];
    expect((await stage.decide(wait, ...answer)).status).toBe(200);
  }
  const run = await stage.ended(id);
  expect({ error: run.error, output: run.output }).toEqual({ error: null, output });
});
