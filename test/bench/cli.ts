import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { chainOf, writeProject } from './host.ts';
import { report, sample } from './measure.ts';

const ROUNDS = { count: 5, warmUp: 1 };

const stepwell = ({ dir }, ...args) =>
  execFileSync(process.execPath, ['dist/cli/main.js', ...args, '--project', dir], { stdio: 'pipe' });

const reply = () => ({ type: 'respond', text: 'Hello, {{ run.id }}' });

export async function cli() {
  const small = writeProject({ chain: { nodes: chainOf(10, reply) } });
  const large = writeProject({ chain: { nodes: chainOf(500, reply) } });
  const largest = writeProject({ chain: { nodes: chainOf(1000, reply) } });
  const time = async (name, project, ...args) => report(name, await sample(() => stepwell(project, ...args), ROUNDS));
  const uncached = () => {
    rmSync('.cache/code', { recursive: true, force: true });
    stepwell(small, 'run', 'chain');
  };
  report('`stepwell run`, ten steps, the first time after installing', await sample(uncached, ROUNDS));
  await time('`stepwell run`, ten steps, from process start', small, 'run', 'chain');
  await time('`stepwell validate`, 500 nodes', large, 'validate');
  await time('`stepwell compile`, 500 nodes', large, 'compile', 'chain');
  await time('`stepwell validate`, 1,000 nodes, the limit', largest, 'validate');
  await time('`stepwell compile`, 1,000 nodes', largest, 'compile', 'chain');
  await time('`stepwell release`', small, 'release', 'chain');
  await time('`stepwell synth`', small, 'synth');
  for (const project of [small, large, largest]) project.remove();
}
