import type { ReactNode } from 'react';
import type { Tone } from '../ui/badge.tsx';

const [STEP, HEIGHT, THINNEST] = [10, 100, 2];

export interface Bar {
  /** The period and its figures, in words. */
  text: string;
  value: number;
  /** Drawn paler behind `value`, which it is not less than. */
  behind?: number;
  /** Not everything in this period is known. */
  partial: boolean;
}

interface ChartProps {
  title: string;
  total: string;
  note?: string | undefined;
  tone: Tone;
  bars: Bar[];
  format(value: number): string;
  ends: [first: string, last: string];
}

function Rise({ at, share, className }: { at: number; share: number; className: string }): ReactNode {
  const height = share > 0 ? Math.max(share * HEIGHT, THINNEST) : 0;
  return <rect className={className} x={at * STEP + 1.5} y={HEIGHT - height} width={STEP - 3} height={height} />;
}

export function Chart({ title, total, note, tone, bars, format, ends }: ChartProps): ReactNode {
  const top = Math.max(...bars.map(({ value, behind = value }) => behind));
  const highest = top > 0 ? `Highest ${format(top)}` : '';
  return (
    <figure className={`card chart ${tone}`}>
      <figcaption>
        <span className="soft">{title}</span>
        <span>
          <strong>{total}</strong> <span className="soft">{note}</span>
        </span>
      </figcaption>
      <p className="scale soft">{highest}</p>
      <svg
        role="img"
        aria-label={`${title}, from ${ends[0]} to ${ends[1]}. ${highest || 'Nothing to draw'}.`}
        viewBox={`0 0 ${bars.length * STEP} ${HEIGHT}`}
        preserveAspectRatio="none"
      >
        {bars.map(({ text, value, behind = 0, partial }, at) => (
          <g key={at}>
            <title>{text}</title>
            <rect className={partial ? 'slot partial' : 'slot'} x={at * STEP} width={STEP} height={HEIGHT} />
            <Rise at={at} share={behind / top} className="rise behind" />
            <Rise at={at} share={value / top} className="rise" />
          </g>
        ))}
      </svg>
      <p className="scale soft" aria-hidden>
        <span>{ends[0]}</span>
        <span>{ends[1]}</span>
      </p>
    </figure>
  );
}
