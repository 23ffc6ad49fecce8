import type { Access, ToolDeclaration } from '../definition/tools.ts';
import type { Usage } from '../runs/entries.ts';
import type { Place } from '../runs/place.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { StepError } from '../values/errors.ts';
import type { FileContent, FileReference } from '../values/file.ts';
import type { Json, JsonObject } from '../values/json.ts';

export interface ToolPlace extends Place {
  sandbox: Sandbox;
  /** Takes the files that a tool gives, where there is no stored run to keep them. */
  holdFile?(content: FileContent): FileReference;
}

/** A call that is ready to go. It is stored, so it holds no secret, and it is all that `ready` is given. */
export type Prepared<Request extends Json = Json> = {
  request: Request;
  /** What the gate goes by. Reads may be repeated freely. */
  access: Access;
  /** The destination dedupes this write on its key. */
  idempotent: boolean;
  /** It keeps its own record of what it has done, and so needs no claim. */
  journalsItself?: true;
  /** The name that a write policy uses for it. */
  policyName: string;
  /** One line for people, such as `POST https://erp.example.com/payments`. */
  summary: string;
  timeoutMs: number;
};

export type Attempt =
  /** `usage` is that of the model calls that it made, and counts in its step. */
  | { outcome: 'done'; result: Json; usage?: Usage | undefined }
  /** It is known how it ended, and repeating it would not help. */
  | { outcome: 'failed'; error: StepError; usage?: Usage | undefined }
  /** It provably had no effect, and may succeed later. `otherwise` is what stands if it never does. */
  | { outcome: 'retry'; retryAfterMs?: number | undefined; otherwise: Settled }
  /** It may or may not have taken effect. For a read, that is as good as `retry`. */
  | { outcome: 'unknown'; reason: string; otherwise: Settled };

export type Settled = Extract<Attempt, { outcome: 'done' | 'failed' }>;

/** Makes one attempt. `key` is the same on each attempt of this call, and `name` is the call's within its step. */
export type Send = (key: string, name: string) => Promise<Attempt>;

export interface Tool<Request extends Json = Json> {
  name: string;
  /** For a model, and for checking arguments. */
  declare(place: ToolPlace): Promise<ToolDeclaration>;
  /** Has no effect. It throws a `StepError` for arguments that meet the schema and still cannot be used. */
  prepare(place: ToolPlace, args: JsonObject): Promise<Prepared<Request>>;
  /** Does whatever can fail before sending, such as fetching a secret. */
  ready(place: ToolPlace, request: Request): Promise<Send>;
  /** Looks for a write whose answer was lost. Undefined if it cannot tell. */
  lookUp?(place: ToolPlace, request: Request, key: string): Promise<{ result: Json } | 'absent' | undefined>;
  /** What the call gives when a person says that it happened, from whatever they supplied. */
  resultOfHappened?(supplied: Json): Json;
}
