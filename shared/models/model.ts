import type { Tokens } from '../definition/prices.ts';
import type { FileContent } from '../values/file.ts';
import type { Json, JsonObject } from '../values/json.ts';

/** A provider translates one turn. It keeps no state, makes one attempt and never sleeps. */
export interface Provider {
  /**
   * Throws `ModelBusy` where the same request may succeed later, and a `StepError` (`model_error`) where it cannot.
   * Neither message holds the API key.
   */
  turn(request: TurnRequest): Promise<Turn>;
}

export interface TurnRequest {
  model: string;
  reasoningEffort?: string | undefined;
  system: string;
  /** Append-only from turn to turn, since providers cache by prefix and sign what came before. */
  messages: Message[];
  tools: ToolSpec[];
  /** Asks for JSON of this shape. The caller still checks `Turn.answer` against it. */
  answerSchema?: JsonObject | undefined;
  /** How many model turns the run took at this connection before this one. Only `scripted` asks. */
  turnsBefore(): Promise<number>;
  timeoutMs: number;
  /** Ends the request, for a caller who no longer wants the answer. */
  signal?: AbortSignal;
  /** Hears the text as it arrives, where the server streams it. Only the `Turn` says what the text came to. */
  onText?(delta: string): void;
}

export type Message =
  | { role: 'user'; text: string; attachments?: Attachment[] }
  | { role: 'assistant'; turn: Turn }
  /** Exactly one result for each call of the turn before. */
  | { role: 'tool'; results: ToolResult[] };

/** An image or a PDF. Other documents reach a model as text. */
export type Attachment = FileContent;

export interface ToolSpec {
  /** Stepwell's own name, dots included. A provider maps it to a legal one and back. */
  name: string;
  description: string;
  parameters: JsonObject;
}

export type ModelCall = {
  id: string;
  tool: string;
  /** Absent if the model wrote something other than JSON. */
  args?: Json;
};

export interface ToolResult {
  callId: string;
  text: string;
  isError: boolean;
}

/** It is journaled, so all of it is JSON. */
export type Turn = {
  /** `paused` is resent as it is. Only `calls` has any calls. */
  stop: 'finished' | 'calls' | 'paused' | 'cut_off' | 'refused';
  /** The provider's own word for it. */
  stopReason: string;
  text: string;
  /** With an `answerSchema`: `text` parsed and put back into that schema's shape. Absent if it is not JSON. */
  answer?: Json;
  calls: ModelCall[];
  tokens: Tokens;
  /** The provider's own blocks, which go back unchanged. */
  raw: Json;
};

/** The largest cap that a request puts on an answer, thinking included. */
export const MOST_OUTPUT_TOKENS = 64_000;

/** A 429, 529 or 5xx, a timeout or a dropped connection. */
export class ModelBusy extends Error {
  override readonly name = 'ModelBusy';
  readonly retryAfterMs: number | undefined;

  constructor(message: string, retryAfterMs?: number) {
    super(message);
    this.retryAfterMs = retryAfterMs;
  }
}
