import { Check as Tick, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { Failure } from '../ui/states.tsx';
import { FaultText } from './forms/frame.tsx';
import { type Sketch, spotAt } from './sketch.ts';
import type { Check, Faults } from './use-faults.ts';

const SHOWN = 100;

export const countFaults = ({ length }: Faults): string => `${length} ${length === 1 ? 'fault' : 'faults'}`;

/** Their messages, by the key of the card that shows them. */
export function faultsByCard(sketch: Sketch, faults: Faults): Map<string, string[]> {
  const found = new Map<string, string[]>();
  for (const { path = [], message } of faults) {
    const key = spotAt(sketch, path)?.key;
    if (key !== undefined) found.set(key, [...(found.get(key) ?? []), message]);
  }
  return found;
}

interface FaultListProps {
  check: Check;
  sketch: Sketch | undefined;
  onSelect(key: string | undefined): void;
}

export function FaultList({ check: { faults, current, error, refetch }, sketch, onSelect }: FaultListProps): ReactNode {
  const any = faults !== undefined && faults.length > 0;
  return (
    <section className="faults" aria-label="Faults">
      <Failure error={error} retry={refetch} />
      {!error && (
        <p className={`row ${any ? 'bad' : current ? 'good' : 'plain'}`} role="status">
          {any ? <TriangleAlert aria-hidden /> : current && <Tick aria-hidden />}
          {any ? countFaults(faults) : current ? 'No faults' : 'Checking…'}
        </p>
      )}
      {any && (
        <ul>
          {faults.slice(0, SHOWN).map((fault, at) => {
            const spot = sketch && spotAt(sketch, fault.path ?? []);
            return (
              <li key={at}>
                <button type="button" onClick={() => onSelect(spot?.key)}>
                  <strong>{spot?.card.title ?? `Line ${fault.line}`}</strong> <FaultText {...fault} />
                </button>
              </li>
            );
          })}
        </ul>
      )}
    </section>
  );
}
