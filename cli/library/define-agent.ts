import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import type { z } from 'zod';
import type { agentFileSchema } from '../../shared/definition/agent-file.ts';
import type { triggerSchema } from '../../shared/definition/trigger.ts';
import { slug } from '../../shared/steps/fields.ts';
import type { KnownStep } from '../../shared/steps/index.ts';
import { Refusal } from '../../shared/values/errors.ts';
import { stringifyJson } from '../../shared/values/json.ts';

/** What an author writes for an object's schema. Where zod takes anything and then checks it, that is what it gives. */
type Written<Schema, Input = z.input<Schema>, Output = z.output<Schema>> = {
  [Key in keyof Input]: unknown extends Input[Key] ? Output[Key & keyof Output] : Input[Key];
};

/** The schemas leave a container's nodes to the checker. */
type WithBodies<Settings> = {
  [Key in keyof Settings]: Key extends 'nodes'
    ? Record<string, NodeDefinition>
    : Key extends 'branches'
      ? Record<string, { start: string; nodes: Record<string, NodeDefinition> }>
      : Settings[Key];
};

type NodeOf<Step, Id> = Step extends KnownStep
  ? WithBodies<{ type: Step['type']; next?: Id | Record<string, Id> } & Written<Step['settings']>>
  : never;

type TriggerOf<Schema, Id> = Schema extends z.ZodType ? Omit<Written<Schema>, 'next'> & { next: Id } : never;

/** `Id` is what `next` may name. */
export type NodeDefinition<Id extends string = string> = NodeOf<KnownStep, Id>;
export type TriggerDefinition<Id extends string = string> = TriggerOf<(typeof triggerSchema.options)[number], Id>;

export interface AgentDefinition<Id extends string = string>
  extends Omit<Written<typeof agentFileSchema>, 'trigger' | 'nodes'> {
  trigger: TriggerDefinition<NoInfer<Id>>;
  nodes: Record<Id, NodeDefinition<NoInfer<Id>>>;
}

export const defineAgent = <Id extends string>(agent: AgentDefinition<Id>): AgentDefinition<Id> => agent;

/** For a node that is written apart from its agent. */
export const defineNode = <const Id extends string = never>(node: NodeDefinition<Id>): NodeDefinition<Id> => node;

/** Writes the draft `agents/<name>.json`, over any that is there, and gives its path. */
export async function writeAgent(agent: AgentDefinition, projectDir = '.'): Promise<string> {
  const fault = slug.safeParse(agent.name).error?.issues[0];
  if (fault) throw new Refusal('invalid', `"${agent.name}" cannot be the name of an agent. ${fault.message}.`);
  const file = resolve(projectDir, 'agents', `${agent.name}.json`);
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, `${stringifyJson(agent, 2)}\n`);
  return file;
}
