import { z } from 'zod';
import { anyValue, duration, identifier, slug } from '../steps/fields.ts';
import { address } from '../steps/people.ts';
import { parseDuration } from '../values/duration.ts';
import { ROLES } from '../values/members.ts';
import { CONNECTORS } from '../vendors/index.ts';
import { baseUrl, concurrency, headers, secret } from '../vendors/settings.ts';

export const writePolicy = z.enum(['allow', 'requireApproval', 'deny']);
export type WritePolicy = z.output<typeof writePolicy>;

const region = z
  .string()
  .regex(/^[a-z]{2}(-[a-z]+)+-\d$/, 'Expected a region such as eu-west-1')
  .describe('An AWS region, such as `eu-west-1`.');

const usd = z.number().min(0).max(1_000_000);
const price = z
  .strictObject({ input: usd, output: usd, cacheRead: usd.optional(), cacheWrite: usd.optional() })
  .describe('US dollars a million tokens.');
export type Price = z.output<typeof price>;

/** For all of a connection's models, and for some of them by name. */
const priced = {
  price: price.optional(),
  prices: z
    .record(z.string().min(1), price)
    .optional()
    .describe('The same for single models, by name. These come before `price`.'),
};

const modelConnections = [
  z.strictObject({ type: z.literal('openai'), apiKey: secret, baseUrl: baseUrl.optional(), ...priced }),
  z.strictObject({ type: z.literal('anthropic'), apiKey: secret, baseUrl: baseUrl.optional(), ...priced }),
  z.strictObject({ type: z.literal('bedrock'), region: region.optional(), baseUrl: baseUrl.optional(), ...priced }),
  z.strictObject({ type: z.literal('openai-compatible'), apiKey: secret.optional(), baseUrl, ...priced }),
  z.strictObject({
    type: z.literal('scripted'),
    replies: z.array(anyValue).min(1).describe('Each run gets them in order, the last one repeating.'),
    ...priced,
  }),
] as const;

const MAX_MCP_TIMEOUT_MS = 5 * 60_000;

const mcpUrl = baseUrl.refine((url) => !/^\w+:\/\/[^/?#]*@/.test(url), 'Put the user and password in `headers`');

const mcpConnection = z
  .strictObject({
    type: z.literal('mcp'),
    url: mcpUrl.optional().describe('The only address that is called.'),
    baseUrl: mcpUrl.optional().describe('The same as `url`.'),
    headers: headers.optional(),
    concurrency,
    reads: z
      .union([z.array(z.string()), z.literal('annotated')])
      .optional()
      .describe("The tools that only read, or `annotated` to trust the server's `readOnlyHint`."),
    drafts: z.array(z.string()).optional().describe('Writes of low risk, which `writeMode: smart` lets through.'),
    timeout: duration
      .refine((text) => {
        const ms = parseDuration(text) ?? 1;
        return ms > 0 && ms <= MAX_MCP_TIMEOUT_MS;
      }, 'Expected a time above zero and of at most 5m')
      .optional()
      .describe('For one call; 60s if left out.'),
  })
  .refine((given) => (given.url === undefined) !== (given.baseUrl === undefined), 'Give its address once, as `url`');
export type McpConnection = z.output<typeof mcpConnection>;

const connection = z.discriminatedUnion('type', [
  ...modelConnections,
  mcpConnection,
  ...CONNECTORS.map(({ settings }) => settings),
]);
export type Connection = z.output<typeof connection>;
export type HttpConnection = Extract<Connection, { type: 'http' }>;
export type ModelConnection = z.output<(typeof modelConnections)[number]>;

export function isModelConnection(candidate: Connection): candidate is ModelConnection {
  return modelConnections.some((schema) => schema.shape.type.value === candidate.type);
}

export function isEmbeddingConnection(
  candidate: Connection,
): candidate is Extract<Connection, { type: 'openai' | 'openai-compatible' }> {
  return candidate.type === 'openai' || candidate.type === 'openai-compatible';
}

const embedding = z.strictObject({ credentialId: identifier, model: z.string().min(1).max(200) });
export type Embedding = z.output<typeof embedding>;

const member = z.strictObject({ email: address, role: z.enum(ROLES) });
export type Member = z.output<typeof member>;

const oidc = z.strictObject({
  issuer: baseUrl.regex(/^(https:|http:\/\/(127\.0\.0\.1|localhost)(:\d+)?(\/|$))/, 'Expected an https address'),
  clientId: z.string().min(1),
  clientSecret: secret,
});

const settings = z.strictObject({
  organization: slug.describe('Its name, as it appears in addresses.'),
  members: z.array(member).min(1).describe('Who may use it, and in which role.'),
  connections: z
    .record(identifier, connection)
    .optional()
    .describe('Models and outside systems, by the name that `credentialId` gives.'),
  defaultModel: z
    .strictObject({ credentialId: identifier, model: z.string().min(1).max(200).optional() })
    .optional()
    .describe('For model steps that name no `credentialId` or `model`.'),
  knowledge: z
    .record(
      slug,
      z
        .strictObject({
          embedding: embedding.optional().describe('A model with which to find passages by meaning too.'),
        })
        .nullable(),
    )
    .optional()
    .describe('Knowledge bases, by name. One with a folder and no `embedding` need not be listed.'),
  writePolicy: z
    .record(z.string(), writePolicy)
    .optional()
    .describe("From a tool's name to `allow`, `requireApproval` or `deny`."),
  network: z
    .strictObject({
      allow: z
        .array(z.string().min(1))
        .describe('Private hosts, addresses, `host:port` pairs or CIDR ranges that steps may call. None if left out.'),
    })
    .optional(),
  messengers: z
    .partialRecord(z.enum(['telegram', 'whatsapp']), z.strictObject({ baseUrl }))
    .optional()
    .describe("In place of the services' own addresses."),
  mail: z
    .strictObject({
      domain: z.hostname().optional().describe('Where agents receive mail.'),
      from: address.optional().describe('The sender of approvals and alerts; `stepwell@<domain>` if left out.'),
      ruleSet: z
        .string()
        .regex(/^[\w.-]{1,64}$/, 'Expected the name of an SES receipt rule set')
        .optional()
        .describe('The SES receipt rule set to join, if the region has an active one.'),
    })
    .optional(),
  signIn: z.strictObject({ oidc }).optional().describe('Single sign-on for members, beside the emailed code.'),
  approvals: z
    .strictObject({
      slack: identifier.optional().describe('A `slack` connection, to follow each mail with a message.'),
    })
    .optional(),
  alerts: z
    .strictObject({
      to: z
        .array(address)
        .describe('Who hears of unknown writes, failed runs and failing polls; the owners if left out.'),
    })
    .optional(),
  retention: duration.optional().describe('How long a run is kept once it has ended; 90d if left out.'),
});

/** An organization's settings on one stage. It names secrets and never holds one. */
export type Config = z.output<typeof settings>;

export function approvalsSlackOf({
  approvals,
  connections,
}: Config): Extract<Connection, { type: 'slack' }> | undefined {
  const named = approvals?.slack === undefined ? undefined : connections?.[approvals.slack];
  return named?.type === 'slack' ? named : undefined;
}

const stage = settings.partial().extend({
  account: z
    .string()
    .regex(/^\d{12}$/, 'Expected twelve digits, in quotes')
    .describe('The AWS account: twelve digits, in quotes.'),
  region,
  domain: z
    .strictObject({
      name: z.hostname().lowercase().describe('A custom domain for the API, pages and mailed links.'),
      certificateArn: z
        .string()
        .regex(/^arn:aws[a-z-]*:acm:[a-z0-9-]+:\d{12}:certificate\/[\w-]+$/, 'Expected the ARN of an ACM certificate')
        .describe("An ACM certificate for it, in the stage's account and region."),
    })
    .optional(),
  throttle: z
    .strictObject({ rate: z.number().positive(), burst: z.int().positive() })
    .optional()
    .describe('Requests a second, and at once, for each route of the HTTP API; 100 and 200 if left out.'),
});
export type Stage = z.output<typeof stage>;

export const projectFileSchema = settings.extend({
  stages: z.record(slug, stage).optional().describe('Where it is deployed, by name.'),
  organizations: z.array(z.string().min(1)).max(20).optional().describe('Further project folders to serve.'),
});
export type ProjectFile = z.output<typeof projectFileSchema>;

/** A stage replaces each key that it names, except `connections`, which it overrides one by one. */
export function configFor({ stages, organizations: _, ...base }: ProjectFile, stageName?: string): Config {
  const overrides = stageName === undefined ? undefined : stages?.[stageName];
  if (!overrides) return base;
  const named = Object.entries(overrides).filter(([key]) => Object.hasOwn(settings.shape, key));
  return { ...base, ...Object.fromEntries(named), connections: { ...base.connections, ...overrides.connections } };
}
