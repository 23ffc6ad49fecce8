import type { Config } from '../../shared/definition/config.ts';
import {
  BUILT_IN_NAMES,
  connectorActions,
  declareBuiltIn,
  type ToolDeclaration,
} from '../../shared/definition/tools.ts';
import { declareAction } from '../../shared/tools/connector/tool.ts';
import type { JsonObject } from '../../shared/values/json.ts';
import { code, markdownTable } from './reference/table.ts';

const any = { secret: 'ANY' };

/** One connection of each connector whose actions are fixed, under the name that the page uses for it. */
export const SAMPLE_CONNECTIONS: NonNullable<Config['connections']> = {
  netsuite: { type: 'netsuite', accountId: '1', clientId: 'any', certificateId: 'any', privateKey: any },
  salesforce: { type: 'salesforce', baseUrl: 'https://example.com', clientId: 'any', clientSecret: any },
  slack: { type: 'slack', botToken: any },
  google: {
    type: 'google',
    services: ['gmail', 'sheets', 'drive', 'calendar'],
    oauth: { clientId: 'any', clientSecret: any },
  },
  web: { type: 'web-search', apiKey: any },
};

function rowOf({ name, access, description, parameters }: ToolDeclaration): string[] {
  const required = (parameters.required ?? []) as string[];
  const args = Object.keys((parameters.properties ?? {}) as JsonObject).map((key) =>
    code(required.includes(key) ? key : `${key}?`),
  );
  return [code(name), access === 'varies' ? 'by method' : access, args.join(', '), description];
}

const section = (title: string, tools: ToolDeclaration[]): string =>
  `## ${title}\n\n${markdownTable(['Tool', 'Access', 'Arguments', 'Does'], tools.map(rowOf))}`;

/** The text of docs/catalogue.md. */
export async function toolCatalogue(): Promise<string> {
  const sections = [section('Built in', BUILT_IN_NAMES.map(declareBuiltIn))];
  for (const [name, connection] of Object.entries(SAMPLE_CONNECTIONS)) {
    const config: Config = { organization: 'any', members: [], connections: { [name]: connection } };
    const tools = connectorActions(config).map(({ action }) => declareAction(config, name, action));
    sections.push(section(`A \`${connection.type}\` connection named \`${name}\``, await Promise.all(tools)));
  }
  const intro =
    'Generated from the code by `npm run schemas`. `?` marks an optional argument, and `stepwell tools NAME` describes each.\n' +
    'A `draft` is a write of low risk; see [gates](tools.md#gates).';
  return `${['# Tool catalogue', intro, ...sections].join('\n\n')}\n`;
}
