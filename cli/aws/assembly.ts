import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import type { Release } from '../../shared/definition/release.ts';
import { packageRoot } from '../../shared/platform/package-root.ts';
import { readReleases } from '../../shared/releases/release-files.ts';
import { Refusal } from '../../shared/values/errors.ts';
import { CommandError } from '../errors.ts';
import { EXIT, note } from '../output.ts';

/** They are peers, which npm installs by itself and some other package managers do not. */
function requireCdkLibrary(): void {
  for (const name of ['aws-cdk-lib', 'constructs']) {
    try {
      createRequire(import.meta.url).resolve(name);
    } catch {
      const remedy = 'Where Stepwell is installed, run `npm install --save-dev aws-cdk-lib constructs`.';
      throw new Refusal('invalid', `Writing the stack needs ${name}, which is not installed. ${remedy}`);
    }
  }
}

/** Writes the project's cdk.out/. The CDK app is a process of its own, so that no other command loads CDK. */
export async function synthesize(project: string, stage?: string): Promise<{ outdir: string; releases: Release[] }> {
  requireCdkLibrary();
  const dir = resolve(project);
  const releases = await readReleases(dir);
  const outdir = join(dir, 'cdk.out');
  const context = JSON.stringify({ 'stepwell:project': dir, 'stepwell:stage': stage });
  const app = spawn(process.execPath, [join(packageRoot(), 'dist', 'infra', 'app.js')], {
    env: { ...process.env, CDK_OUTDIR: outdir, CDK_CONTEXT_JSON: context },
    stdio: ['ignore', process.stderr, 'pipe'],
  });
  const [said, [code]] = await Promise.all([text(app.stderr), once(app, 'close')]);
  const lines = said.split('\n').filter((line) => line.trim() !== '' && !/^\s+at /.test(line));
  if (code !== 0) {
    const message = lines.join('\n') || 'The CDK app stopped without saying why. Run it again.';
    throw new CommandError('synth_failed', message, code === EXIT.usage ? EXIT.usage : EXIT.failure);
  }
  note(...lines);
  if (releases.length === 0) {
    note('There is no release, so the stack has no agent. Make one with `stepwell release AGENT`.');
  }
  return { outdir, releases };
}

export async function readAssemblyFile<T>(outdir: string, file: string): Promise<T> {
  return JSON.parse(await readFile(join(outdir, file), 'utf8'));
}

type Parts<Key extends string, Part> = Record<Key, Record<string, Part>>;
type Manifest = Parts<'artifacts', { type: string; properties: { file: string } }>;
type Assets = Parts<'files', { source: { path: string } }>;
type Template = Parts<'Resources', { Type: string; Properties: { StateMachineName: string } }>;

/** From the manifest, since CDK leaves the templates of earlier assemblies in the folder. */
async function currentTemplates(outdir: string): Promise<string[]> {
  const { artifacts } = await readAssemblyFile<Manifest>(outdir, 'manifest.json');
  const lists = Object.values(artifacts).filter(({ type }) => type === 'cdk:asset-manifest');
  const assets = await Promise.all(lists.map(({ properties }) => readAssemblyFile<Assets>(outdir, properties.file)));
  const paths = assets.flatMap(({ files }) => Object.values(files).map(({ source }) => source.path));
  return paths.filter((path) => path.endsWith('.template.json'));
}

export async function machinesIn(outdir: string): Promise<{ name: string; template: string }[]> {
  const machines = [];
  for (const template of await currentTemplates(outdir)) {
    for (const { Type, Properties } of Object.values((await readAssemblyFile<Template>(outdir, template)).Resources)) {
      if (Type === 'AWS::StepFunctions::StateMachine') machines.push({ name: Properties.StateMachineName, template });
    }
  }
  return machines;
}
