import { Check, Circle, type LucideIcon, Minus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { asText, isJsonObject, type Json } from '../../shared/values/json.ts';
import { Badge, type Tone } from '../ui/badge.tsx';
import { Part } from './value.tsx';

const LOOKS = new Map<unknown, { tone: Tone; icon: LucideIcon }>([
  ['pending', { tone: 'plain', icon: Circle }],
  ['done', { tone: 'good', icon: Check }],
  ['failed', { tone: 'bad', icon: X }],
  ['skipped', { tone: 'plain', icon: Minus }],
]);

/** A model wrote it, so it may have any shape. */
export function Plan({ plan }: { plan: Json | undefined }): ReactNode {
  const steps = isJsonObject(plan) && Array.isArray(plan.steps) ? plan.steps.filter(isJsonObject) : [];
  if (steps.length === 0) return null;
  return (
    <Part title="Plan">
      <ol className="plan">
        {steps.map(({ title = '', status = '', note }, place) => (
          <li key={place}>
            <Badge {...LOOKS.get(status)}>{asText(status)}</Badge>
            <span className="text">
              {asText(title)} {note && <span className="soft">{asText(note)}</span>}
            </span>
          </li>
        ))}
      </ol>
    </Part>
  );
}
