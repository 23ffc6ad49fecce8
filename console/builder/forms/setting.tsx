import { Braces } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { IconButton } from '../../ui/button.tsx';
import { ListControl, MapControl, OneOrManyControl } from './collections.tsx';
import type { Slot } from './form.ts';
import type { ControlProps } from './frame.tsx';
import { ObjectControl, TaggedControl } from './objects.tsx';
import { RuleControl } from './rule.tsx';
import { ChoiceControl, NumberControl, TextControl, YamlControl } from './scalars.tsx';
import { fits, type Kind, kindOf, variantsOf } from './schema.ts';

function controlFor(kind: Exclude<Kind, 'union'>): (props: ControlProps) => ReactNode {
  return {
    text: TextControl,
    number: NumberControl,
    choice: ChoiceControl,
    list: ListControl,
    map: MapControl,
    object: ObjectControl,
    rule: RuleControl,
    tagged: TaggedControl,
    oneOrMany: OneOrManyControl,
    any: YamlControl,
  }[kind];
}

/** A union is shown in the form in which it is written. */
function narrowed(slot: Slot): Slot {
  if (kindOf(slot.schema) !== 'union') return slot;
  const variant = variantsOf(slot.schema).find((each) => fits(each, slot.value));
  return { ...slot, schema: { ...variant, description: slot.schema.description } };
}

/** The control that a schema calls for. What that cannot show, and whatever the author prefers to, is edited as YAML. */
export function Setting({ slot: given }: { slot: Slot }): ReactNode {
  const slot = narrowed(given);
  const [asYaml, setAsYaml] = useState(false);
  const misfit = !fits(given.schema, slot.value);
  // It stays so once the value fits, or the control would change under the author's hands.
  if (misfit && !asYaml) setAsYaml(true);

  const own = kindOf(slot.schema) as Exclude<Kind, 'union'>;
  const kind = own === 'number' && slot.template ? 'any' : own;
  const isPlain = kind === 'text' || kind === 'number' || (kind === 'choice' && !slot.template);
  const tools = kind !== 'any' && (asYaml || !isPlain) && (
    <IconButton
      icon={Braces}
      label="Edit as YAML"
      aria-pressed={asYaml}
      disabled={misfit}
      onClick={() => setAsYaml(!asYaml)}
    />
  );
  const Control = asYaml ? YamlControl : controlFor(kind);
  return <Control slot={slot} tools={tools} />;
}
