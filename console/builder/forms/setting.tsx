import { Braces } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { IconButton } from '../../ui/button.tsx';
import { Loading } from '../../ui/states.tsx';
import { ListControl, MapControl, OneOrManyControl } from './collections.tsx';
import { type Form, type Slot, useForm } from './form.ts';
import type { ControlProps } from './frame.tsx';
import { ObjectControl, TaggedControl } from './objects.tsx';
import { isPicked, PickerControl } from './pickers.tsx';
import { RuleControl } from './rule.tsx';
import { ChoiceControl, NumberControl, YamlControl } from './scalars.tsx';
import { fits, type Kind, kindOf, type Schema, variantsOf } from './schema.ts';
import { ScriptControl, ScriptFileControl } from './script.tsx';

type Control = (props: ControlProps) => ReactNode;

function controlFor(kind: Exclude<Kind, 'union'>, { path }: Slot): Control {
  const name = path.join();
  return {
    text: name === 'script' ? ScriptControl : name === 'file' ? ScriptFileControl : PickerControl,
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

/** A tool's arguments take their schema from the tool. Without `args` it would get the previous output, so they stay. */
function withArguments(slot: Slot, { subject, project }: Form): Slot {
  const tool = slot.path.join() === 'args' ? project.tools?.find(({ name }) => name === subject.tool) : undefined;
  const parameters: Schema = tool?.parameters ?? {};
  if (Object.keys(parameters.properties ?? {}).length === 0) return slot;
  return { ...slot, schema: { ...parameters, description: slot.schema.description }, stays: true };
}

/** A union is shown in the form in which it is written. */
function narrowed(slot: Slot): Slot {
  if (kindOf(slot.schema) !== 'union') return slot;
  const variant = variantsOf(slot.schema).find((each) => fits(each, slot.value));
  return variant ? { ...slot, schema: { ...variant, description: slot.schema.description } } : slot;
}

/** The control that a schema calls for. What that cannot show, and whatever the author prefers to, is edited as YAML. */
export function Setting({ slot: given }: { slot: Slot }): ReactNode {
  const form = useForm();
  const slot = narrowed(withArguments(given, form));
  const [asYaml, setAsYaml] = useState(false);
  const misfit = !fits(slot.schema, slot.value);
  // It stays so once the value fits, or the control would change under the author's hands.
  if (misfit && !asYaml) setAsYaml(true);

  const own = kindOf(slot.schema);
  // In a template, a number may also be a reference.
  const kind = own === 'union' || (own === 'number' && slot.template) ? 'any' : own;
  const isPlain = (kind === 'text' && !isPicked(slot)) || kind === 'number' || (kind === 'choice' && !slot.template);
  const tools = kind !== 'any' && (asYaml || !isPlain) && (
    <IconButton
      icon={Braces}
      label="Edit as YAML"
      aria-pressed={asYaml}
      disabled={misfit}
      onClick={() => setAsYaml(!asYaml)}
    />
  );
  // Shown as YAML meanwhile, they would turn into a form under the author's hands.
  if (slot.path.join() === 'args' && form.project.awaitsTools) return <Loading />;
  const Control = asYaml ? YamlControl : controlFor(kind, slot);
  // Another tool's arguments are another form.
  return <Control key={slot.stays ? String(form.subject.tool) : ''} slot={slot} tools={tools} />;
}
