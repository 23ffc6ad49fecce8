import { z } from 'zod';
import { NODES_MARK } from '../steps/fields.ts';
import { STEP_TYPES } from '../steps/index.ts';
import { agentFileSchema, nodeId, nodeSchema } from './agent-file.ts';
import { projectFileSchema } from './config.ts';
import { testFileSchema } from './test-case.ts';

/** Draft 7 is the one that editors' YAML plugins know best. */
function forEditors(schema: z.ZodType, title: string): object {
  const converted = z.toJSONSchema(schema, {
    io: 'input',
    target: 'draft-7',
    unrepresentable: 'any',
    override({ jsonSchema }) {
      if (jsonSchema[NODES_MARK]) jsonSchema.allOf = [{ $ref: '#/properties/nodes' }];
    },
  });
  return { title, ...converted };
}

/** The content of the files in `schema/`, by name. */
export function editorSchemas(): Record<string, object> {
  const node = z.discriminatedUnion('type', [...STEP_TYPES.values()].map(nodeSchema) as [z.ZodObject]);
  return {
    'agent.schema.json': forEditors(
      agentFileSchema.extend({ nodes: z.record(nodeId, node).describe('The steps, by id.') }),
      'Stepwell agent',
    ),
    'project.schema.json': forEditors(projectFileSchema, 'Stepwell project'),
    'test.schema.json': forEditors(testFileSchema, 'Stepwell test cases'),
  };
}
