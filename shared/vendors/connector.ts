import type { z } from 'zod';
import type { FileContent, FileReference } from '../values/file.ts';
import type { Json, JsonObject } from '../values/json.ts';
import type { SecretReference } from './settings.ts';

/** `draft` is a write of low risk, which `writeMode: smart` lets through. The tool says so, never the model. */
export type Access = 'read' | 'draft' | 'write';

export type ReadSecret = (reference: SecretReference) => Promise<string>;

export type Auth =
  /** A pasted key. */
  | { kind: 'key'; headers: Record<string, string | SecretReference>; bearer?: SecretReference | undefined }
  /** A token that the host can ask for by itself, by posting that form. */
  | { kind: 'grant'; tokenUrl: string; clientId: string; form(read: ReadSecret, nowMs: number): Promise<JsonObject> }
  /** A token that a person grants, with `stepwell connect`. */
  | {
      kind: 'oauth';
      authorizeUrl: string;
      tokenUrl: string;
      clientId: string;
      clientSecret?: SecretReference | undefined;
      scopes: string[];
      /** Added to the authorization request. */
      parameters?: Record<string, string> | undefined;
      per?: 'organization' | 'member' | undefined;
    };

export interface VendorRequest {
  method?: 'GET' | 'HEAD' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** Absolute, and at one of the vendor's `origins`. */
  url: string;
  query?: JsonObject;
  headers?: JsonObject;
  /** Sent as JSON, or as a form if `content-type` says so. Text and bytes go as they are. */
  body?: Json | Uint8Array;
  /** The answer's body comes as `{ base64 }`, whatever its type. */
  raw?: true;
  /** Error statuses that the action deals with itself. */
  tolerate?: number[];
  /** It goes with no credentials, to any origin that the address guard admits. */
  anonymous?: true;
}

export type VendorResponse = { status: number; headers: Record<string, string>; body: Json };

interface MailContent {
  to: string[];
  cc: string[];
  bcc: string[];
  subject: string;
  text: string;
  attachments: FileContent[];
  inReplyTo?: string | undefined;
  references?: string[];
}

/** What an action is served. A request that fails ends the action, and is retried or not by the rules of a tool call. */
export interface Api<Settings> {
  settings: Settings;
  /** The same on each attempt of this call. */
  key: string;
  /** For a request that may be repeated freely, whatever its method. */
  read(request: VendorRequest): Promise<VendorResponse>;
  /** For one that takes effect. Once it has, any failure of the action leaves its outcome unknown. */
  write(request: VendorRequest): Promise<VendorResponse>;
  readFile(file: FileReference): Promise<FileContent>;
  saveFile(file: FileContent): Promise<FileReference>;
  /** As RFC 5322 bytes, with no `From`. */
  composeMail(mail: MailContent): Promise<Uint8Array>;
}

export interface Action<Settings, Args = unknown> {
  description: string;
  /** A zod object, or a JSON Schema of an object. */
  args: z.ZodType<Args> | { jsonSchema: JsonObject };
  /** For a write: whether sending it again has no further effect. */
  dedupes?(args: Args): boolean;
  /** One line for approvers. It runs before any gate, and may throw a `StepError` for arguments that cannot be used. */
  summary(args: Args): string;
  run(api: Api<Settings>, args: Args): Promise<Json>;
  /** Looks for a write whose answer was lost. Undefined if it cannot tell. */
  lookUp?(api: Api<Settings>, args: Args): Promise<{ result: Json } | 'absent' | undefined>;
}

/** Gives an action's functions the type of its `args`. */
export const actionsOf =
  <Settings>() =>
  <Args>(action: Action<Settings, Args>): Action<Settings> =>
    action;

/** A vendor's error as plain HTTP would say it: 401 renews the token, 429 backs off, and 5xx leaves a write unknown. */
export type VendorFault = { status: number; message: string };

export interface Vendor<Settings> {
  /** The credentials go to these alone. */
  origins: string[];
  auth: Auth;
  actions: Record<string, Action<Settings>>;
  /** Undefined for a success, or where the status says it all. */
  faultOf?(response: VendorResponse): VendorFault | undefined;
}

/** The part that `validate` and every function load, so it imports little. */
export interface Connector<Schema extends z.ZodObject = z.ZodObject> {
  /** Of a connection in stepwell.yaml, with a literal `type`. */
  settings: Schema;
  /** The most calls at once, unless the connection says otherwise. */
  concurrency?: number;
  access(settings: z.output<Schema>): Record<string, Access>;
  /** Makes no request. */
  load(settings: z.output<Schema>): Promise<Vendor<z.output<Schema>>>;
}

export const defineConnector = <Schema extends z.ZodObject>(connector: Connector<Schema>): Connector<Schema> =>
  connector;
