import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseJson } from '../../../shared/values/json.ts';
import { randomInput } from '../../worker/graphs-generate.ts';
import { refOf } from '../world/destination.ts';
import { randomFrom } from '../world/random.ts';
import { AGENTS } from './agents.ts';
import { randomGraphs } from './graphs.ts';
import { DANA, KIM } from './members.ts';
import { deploy, deployAgents } from './project.ts';

// A scenario has `triggers`, how people `decide`, and `approvalOf` a write: text that its approvers must have seen.

const EXAMPLES = join(import.meta.dirname, '..', '..', 'examples');
const GRAPHS_A_PROJECT = 16;

const approve = () => 'approve';
const reject = () => 'reject';
const gatedRef = (write) => (write.includes(' /gated ') ? `"${refOf(write)}"` : undefined);

/** The examples that need no service beyond this world's. Each is started with the JSON file beside it. */
const VARIANTS = {
  'pay-invoice': (invoice) => {
    const approvalOf = () => String(invoice.id);
    return {
      approved: { approvalOf },
      rejected: { approvalOf, decide: reject },
      small: { input: { ...invoice, lines: invoice.lines.slice(1) } },
    };
  },
};

async function scenariosOfExample(dir) {
  const project = await deploy(dir);
  const sample = readdirSync(dir).find((file) => file.endsWith('.json'));
  const given = sample ? parseJson(readFileSync(join(dir, sample), 'utf8')) : {};
  return project.agents.flatMap(({ name: agent, trigger }) =>
    Object.entries(VARIANTS[agent](given)).map(([variant, { input = given, ...own }]) => ({
      ...{ name: `${agent} (${variant})`, project, decide: approve, approvalOf: () => undefined, ...own },
      triggers: [{ agent, input, webhook: trigger.verify?.scheme === 'standard' }],
    })),
  );
}

export async function exampleScenarios() {
  const scenarios = [];
  for (const name of Object.keys(VARIANTS)) scenarios.push(...(await scenariosOfExample(join(EXAMPLES, name))));
  return scenarios;
}

const started = (agent, ref = 'a', input = {}) => ({ agent, input: { ...input, ref } });

const PARTICULAR = {
  keyed: { triggers: [started('keyed', 'a'), started('keyed', 'b')], sharesKeys: true },
  waits: { decide: () => undefined },
  // Either side may win, so the result must be that of one of the `rivals` deciding alone.
  contested: {
    decide: (_, email) => (email === DANA ? 'reject' : 'approve'),
    rivals: [
      (_, email) => (email === DANA ? undefined : 'approve'),
      (_, email) => (email === KIM ? 'reject' : undefined),
    ],
  },
};

export async function nodeScenarios() {
  const project = await deployAgents(AGENTS);
  const common = { project, decide: approve, approvalOf: gatedRef };
  return Object.keys(AGENTS).map((name) => ({ name, triggers: [started(name)], ...common, ...PARTICULAR[name] }));
}

export async function graphScenarios(seed) {
  const random = randomFrom(seed);
  const agents = randomGraphs(random, GRAPHS_A_PROJECT);
  const project = await deployAgents(agents);
  const decide = (description) => (/^approval\d+ 0$/.test(description) ? 'reject' : 'approve');
  return Object.entries(agents).map(([name, definition]) => ({
    ...{ name: `${name} of set ${seed}`, project, definition, decide, approvalOf: gatedRef },
    triggers: [started(name, 'a', randomInput(random))],
  }));
}
