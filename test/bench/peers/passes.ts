import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packageRoot } from '../../../shared/platform/package-root.ts';
import { writeProject } from '../host.ts';
import { CHAIN_OUTPUT, STEPS } from './job.ts';
import { QUIET } from './setup.ts';
import { chain } from './stepwell-agents.ts';

const GIVE_UP_MS = 180_000;
const CLI = join(packageRoot(), 'dist', 'cli', 'main.js');

/** Gives what the program printed, as JSON, and how long after its start it began to print. */
async function ask([program, ...args]) {
  const env = { ...process.env, ...QUIET };
  const began = performance.now();
  const child = spawn(program, args, { env, stdio: ['ignore', 'pipe', 'pipe'], timeout: GIVE_UP_MS });
  let [printed, complaints, ms] = ['', '', undefined];
  child.stdout.on('data', (chunk) => {
    ms ??= performance.now() - began;
    printed += chunk;
  });
  child.stderr.on('data', (chunk) => {
    complaints += chunk;
  });
  const [code, signal] = await once(child, 'close');
  assert.equal(code, 0, `${[program, ...args].join(' ')} ended with ${signal ?? code}:\n${printed}${complaints}`);
  return { answer: JSON.parse(printed), ms };
}

async function inEmptyFolder(work) {
  const dir = mkdtempSync(join(tmpdir(), 'stepwell-peer-'));
  return work(dir).finally(() => rmSync(dir, { recursive: true, force: true }));
}

function askCli(node, command) {
  const { dir, remove } = writeProject({ chain });
  return ask([node, CLI, command, 'chain', '--json', '--project', dir]).finally(remove);
}

const commandOf = ({ node, file, modelUrl }, order) => [node, file, JSON.stringify({ modelUrl, ...order })];

export async function checkTasks(node) {
  const { States } = (await askCli(node, 'compile')).answer;
  const tasks = Object.values(States).filter(({ Resource }) => Resource === 'arn:aws:states:::lambda:invoke');
  assert.equal(tasks.length, STEPS, 'Each step of the chain must be a Task of its own.');
}

export const timeWorkloads = (contender, workloads) =>
  inEmptyFolder(async (dir) => (await ask(commandOf(contender, { mode: 'time', dir, workloads }))).answer);

/** From the start of a process, with no stored data, to the output of its first chain. */
export async function timeStart(contender) {
  const isStepwell = contender.name === 'stepwell';
  const { answer, ms } = await (isStepwell
    ? askCli(contender.node, 'run')
    : inEmptyFolder((dir) => ask(commandOf(contender, { mode: 'start', dir }))));
  assert.equal(isStepwell ? answer.output.replyText : answer, CHAIN_OUTPUT);
  return ms;
}

/** Flushes for each step, by workload, in every thread and process of the contender. */
export const countFlushes = (contender, workloads) =>
  inEmptyFolder(async (dir) => {
    const log = join(dir, 'strace.log');
    const strace = ['strace', '-f', '--seccomp-bpf', '-ttt', '-e', 'trace=fsync,fdatasync', '-o', log];
    const { answer } = await ask([...strace, ...commandOf(contender, { mode: 'flushes', dir, workloads })]);
    const times = [...readFileSync(log, 'utf8').matchAll(/([\d.]+) f(?:data)?sync\(/g)].map(([, at]) => Number(at));
    const perStep = ({ from, to, steps }) => times.filter((at) => at >= from && at <= to).length / steps;
    return Object.fromEntries(Object.entries(answer).map(([name, span]) => [name, perStep(span)]));
  });
