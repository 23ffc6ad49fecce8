import { draftOf, loadProject } from '../../shared/releases/project.ts';
import { Refusal } from '../../shared/values/errors.ts';
import { type Bill, billLines, billOf, RUNS } from '../cost/bill.ts';
import { measureCase } from '../cost/measure.ts';
import { ASSUMED_MS, PRICE_LIST } from '../cost/prices.ts';
import { type CommonOptions, EXIT, type Result } from '../output.ts';
import { chooseCases } from '../testing/choose-cases.ts';

type CostOptions = CommonOptions & { version?: number; grep?: string };

export async function cost({ project: dir, version, grep }: CostOptions, agent: string): Promise<Result> {
  const project = await loadProject(dir);
  // It names a misspelt agent, or the faults of a broken one.
  if (version === undefined) draftOf(project, agent);
  const cases = await chooseCases(project, { agent, version, grep });
  if (cases.length === 0) {
    const advice = grep
      ? `None has "${grep}" in its name or that of its file.`
      : `Write one as tests/${agent}.yaml, or make one from a run with \`stepwell runs export ID --as-test\`.`;
    throw new Refusal('not_found', `Found no test case of ${agent} to count. ${advice}`);
  }
  const bills: Bill[] = [];
  for (const chosen of cases) bills.push(billOf(chosen, await measureCase(chosen)));
  return {
    json: { agent, runs: RUNS, prices: PRICE_LIST, assumedMs: ASSUMED_MS, cases: bills },
    lines: billLines(bills),
    exit: bills.every(({ passed }) => passed) ? EXIT.success : EXIT.failure,
  };
}
