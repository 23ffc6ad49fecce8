import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { childrenOf } from '../../shared/definition/release.ts';
import { loadProject } from '../../shared/releases/project.ts';
import { Refusal } from '../../shared/values/errors.ts';
import { type CommonOptions, EXIT, type Result } from '../output.ts';
import { chooseCases } from '../testing/choose-cases.ts';
import { Coverage } from '../testing/coverage.ts';
import { type CaseResult, junit, reportLines } from '../testing/report.ts';
import { runCase } from '../testing/run-case.ts';

type TestOptions = CommonOptions & { junit?: string; version?: number; grep?: string };

export async function test(options: TestOptions, files: string[]): Promise<Result> {
  const project = await loadProject(options.project);
  const { grep } = options;
  const cases = await chooseCases(project, { ...options, files });
  if (cases.length === 0) {
    const advice = grep ? `None has "${grep}" in its name or that of its file.` : 'Write one as tests/<name>.yaml.';
    throw new Refusal('not_found', `Found no test case. ${advice}`);
  }
  const coverage = new Coverage();
  const results: CaseResult[] = [];
  for (const { file, path, testCase, subject } of cases) {
    const began = performance.now();
    const differences = await runCase(testCase, subject, path, coverage);
    const ms = Math.round(performance.now() - began);
    results.push({
      file,
      name: testCase.name,
      agent: testCase.agent,
      passed: differences.length === 0,
      differences,
      ms,
    });
  }
  if (options.junit) {
    await mkdir(dirname(options.junit), { recursive: true });
    await writeFile(options.junit, junit(results));
  }
  // A run of everything also shows the agents that no case touches.
  const whole = files.length === 0 && !grep && options.version === undefined;
  const tested = whole ? [...project.drafts.values()] : cases.map(({ subject }) => subject.current);
  const definitions = new Map([...tested, ...childrenOf(tested)].map((each) => [each.bundle.agent.name, each]));
  const exits = [...definitions.values()].map((definition) => coverage.of(definition));
  const passed = results.every((result) => result.passed);
  return {
    json: { passed, cases: results, coverage: exits },
    lines: reportLines(results, exits),
    exit: passed ? EXIT.success : EXIT.failure,
  };
}
