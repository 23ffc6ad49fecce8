import { roundUsd } from '../../shared/definition/prices.ts';
import { table } from '../output.ts';
import type { ChosenCase } from '../testing/choose-cases.ts';
import type { Measured } from './measure.ts';
import { ASSUMED_MS, CHARGES, type Charge, PRICE_LIST, PRICES, priceOf } from './prices.ts';

export const RUNS = 1000;

/** Quantities are those of one run, and prices those of `RUNS`. */
export interface Bill {
  file: string;
  name: string;
  passed: boolean;
  differences: string[];
  open: boolean;
  charges: Record<Charge, { quantity: number; usd: number }>;
  awsUsd: number;
  /** `usd` is null where a model has no known price. */
  models: { calls: number; inputTokens: number; outputTokens: number; usd: number | null };
}

export function billOf({ file, testCase }: ChosenCase, { differences, quantities, usage, open }: Measured): Bill {
  const charges = CHARGES.map((charge) => {
    const quantity = quantities[charge];
    return [charge, { quantity: Number(quantity.toFixed(6)), usd: roundUsd(RUNS * quantity * PRICES[charge].usd) }];
  });
  const { modelCalls: calls = 0, inputTokens = 0, outputTokens = 0 } = usage ?? {};
  const costUsd = usage ? usage.costUsd : 0;
  return {
    ...{ file, name: testCase.name, passed: differences.length === 0, differences, open },
    charges: Object.fromEntries(charges),
    awsUsd: roundUsd(RUNS * priceOf(quantities)),
    models: { calls, inputTokens, outputTokens, usd: costUsd === undefined ? null : roundUsd(RUNS * costUsd) },
  };
}

const dollars = (usd: number): string => `$${usd.toFixed(4)}`;
const figure = (quantity: number): string => quantity.toLocaleString('en', { maximumFractionDigits: 3 });

function modelLine({ calls, inputTokens, outputTokens, usd }: Bill['models']): string[] {
  if (calls === 0) return [];
  const tokens = `about ${figure(inputTokens)} tokens in and ${figure(outputTokens)} out`;
  const price = usd ? `${dollars(usd)} for ${figure(RUNS)} runs` : 'give the connection a `price` to see their cost';
  return [`Models, apart: ${figure(calls)} ${calls === 1 ? 'call' : 'calls'} a run, ${tokens}; ${price}.`];
}

function bodyOf({ passed, differences, open, charges, awsUsd, models }: Bill): string[] {
  if (!passed) return ['It fails, so it is not priced. `stepwell test` runs it too.', ...differences];
  const rows = CHARGES.filter((charge) => charges[charge].quantity > 0).map((charge) => {
    const { quantity, usd } = charges[charge];
    return [PRICES[charge].label, figure(quantity), dollars(usd)];
  });
  return [
    ...table(['', 'A run', `${figure(RUNS)} runs`], [...rows, ['AWS in all', '', dollars(awsUsd)]], ''),
    ...modelLine(models),
    ...(open ? ['The case leaves a run open, and is counted up to there.'] : []),
  ];
}

export function billLines(bills: Bill[]): string[] {
  const { invocation, tableRead, tableWrite, otherRequest, script, modelCall, toolCall } = ASSUMED_MS;
  return [
    ...bills.flatMap((bill) => [`${bill.file}: ${bill.name}`, ...bodyOf(bill).map((line) => `  ${line}`), '']),
    `List prices of ${PRICE_LIST.region} on ${PRICE_LIST.date}, with no free tier, logs or standing charges.`,
    `GB-seconds assume ${invocation} ms an invocation, ${tableRead} a table read, ${tableWrite} a write, ${otherRequest} any other request, ${script} a script,`,
    `${toolCall} a tool call and ${figure(modelCall)} a model call, one after another. Tokens are guessed from the length of the text.`,
  ];
}
