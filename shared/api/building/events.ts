import type { BuildEvent, ProgressView, ProposalView } from './views.ts';

// For the builder's clients, in a browser too.

export async function proposalIn(
  response: Response,
  onProgress: (progress: ProgressView) => void,
): Promise<ProposalView> {
  const reader = (response.body as ReadableStream).pipeThrough(new TextDecoderStream()).getReader();
  const next = (): Promise<string | undefined> =>
    reader.read().then(
      ({ value }) => value,
      () => undefined,
    );
  let rest = '';
  for (let chunk = await next(); chunk !== undefined; chunk = await next()) {
    const lines = (rest + chunk).split('\n');
    rest = lines.pop() as string;
    for (const event of lines.map((line): BuildEvent => JSON.parse(line))) {
      if ('proposal' in event) return event.proposal;
      onProgress(event.progress);
    }
  }
  throw new Error('The answer broke off. See what `stepwell dev` has printed, and ask again.');
}

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

export const describeProgress = ({ attempt, of, repairing }: ProgressView): string =>
  attempt === 1 ? 'Writing…' : `Repairing ${counted(repairing, 'fault')}, attempt ${attempt} of ${of}…`;

export function describeEffort({ attempts, usage }: ProposalView, formatUsd: (usd: number) => string): string {
  const cost = usage.usd === null ? 'cost unknown' : formatUsd(usage.usd);
  const tokens = (usage.inputTokens + usage.outputTokens).toLocaleString('en');
  return [counted(attempts.length, 'attempt'), usage.model, `${tokens} tokens`, cost].join(' · ');
}
