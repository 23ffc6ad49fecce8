import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { describe, expect, it } from 'vitest';

const SHARED = [
  ...['api', 'releases', 'triggers', 'worker'],
  ...['loop', 'tools', 'channels'],
  ...['connectors', 'knowledge', 'models', 'documents', 'sandbox'],
  ...['waits', 'runs', 'workspace'],
  ...['compiler', 'definition', 'vendors', 'steps', 'values'],
  'platform',
];
const ORDER = ['infra', 'functions', 'cli', 'console', ...SHARED.map((folder) => `shared/${folder}`)];
const PURE = ['compiler', 'definition', 'vendors', 'steps', 'values'].map((folder) => `shared/${folder}`);

const layerOf = (file) => ORDER.find((layer) => file.startsWith(`${layer}/`));

const sources = ['infra', 'functions', 'cli', 'console', 'shared'].flatMap((root) =>
  readdirSync(root, { recursive: true })
    .map((file) => posix.join(root, file.replaceAll('\\', '/')))
    .filter((file) => /\.tsx?$/.test(file)),
);

const imports = sources.flatMap((file) =>
  [...readFileSync(file, 'utf8').matchAll(/(?:\bfrom |\bimport\(|^import )'([^']+)'/gm)].map(([, name]) => ({
    file,
    target: name.startsWith('.') ? posix.join(posix.dirname(file), name) : name,
  })),
);

const where = (broken) => imports.filter(broken).map(({ file, target }) => `${file} imports ${target}`);

describe('the layout', () => {
  it('has a layer for every source file', () => {
    expect(imports.length).toBeGreaterThan(300);
    expect(sources.filter((file) => !layerOf(file))).toEqual([]);
  });

  it('has no import that runs back up the order', () => {
    const rank = (file) => ORDER.indexOf(layerOf(file));
    expect(where(({ file, target }) => layerOf(target) && rank(target) < rank(file))).toEqual([]);
  });

  it('names adapters only in the composition roots', () => {
    const isAdapter = (path) => /^shared\/platform\/(aws|local)\//.test(path);
    expect(where(({ file, target }) => isAdapter(target) && file.startsWith('shared/') && !isAdapter(file))).toEqual(
      [],
    );
  });

  it('keeps Node out of the layers that a browser shares', () => {
    const impure = (target) => target.startsWith('node:') || target.startsWith('shared/platform/');
    expect(where(({ file, target }) => PURE.includes(layerOf(file)) && impure(target))).toEqual([]);
  });
});
