import { messageOf, StepError } from '../values/errors.ts';
import { isJsonObject, type JsonObject } from '../values/json.ts';
import { retryAfterMs } from '../values/retry-after.ts';
import { scrub } from '../workspace/scrub.ts';
import { ModelBusy } from './model.ts';
import type { Endpoint } from './transport.ts';

const MAX_QUOTED = 600;

const ADVICE: Record<number, string> = {
  401: "Check the secret that the connection's `apiKey` names.",
  402: 'Add credit or raise the spending limit with the provider, then retry the run.',
  403: "Check that the connection's key may use this model.",
  404: "Check the model's name and the connection's `baseUrl`.",
  413: 'Send less text, or fewer or smaller files.',
};
const AWS_ACCESS =
  'Check that the AWS credentials are current, and allow `bedrock-mantle:CreateInference` for this model.';
const AWS_ADVICE: Record<number, string> = {
  401: AWS_ACCESS,
  403: AWS_ACCESS,
  404: "Check the model's id, which starts with `anthropic.`, and the connection's `region`.",
};
const REDIRECT_ADVICE = "Redirects are not followed: set the connection's `baseUrl` to the final address.";
const REQUEST_ADVICE = "Check the step's model, `reasoningEffort`, schema and files, and the length of its prompt.";

const BILLING = /insufficient_quota|billing_error|billing_hard_limit/;

/** An error inside a 200 has no status, only a name. */
const LASTING = /invalid|authentication|permission|not_found|policy|too_large|context_length|image|mismatch/;

/** What a server said went wrong, as an HTTP error or inside a reply. Both SDKs' errors have this shape. */
interface Report {
  status?: number | undefined;
  headers?: Headers | undefined;
  error?: unknown;
  message?: string;
}

export class ReportedError extends Error {
  readonly error: unknown;

  constructor(error: unknown) {
    super(typeof error === 'string' ? error : 'It gave no reason.');
    this.error = error;
  }
}

export function endedEarly(): ModelBusy {
  return new ModelBusy("The model's reply ended before it was complete.");
}

export function unreadableReply(): StepError {
  return new StepError(
    'model_error',
    "The server's reply is not in this provider's format. Check the connection's `type` and `baseUrl`.",
  );
}

function waitAskedIn(headers: Headers | undefined): number | undefined {
  const ms = Number.parseFloat(headers?.get('retry-after-ms') ?? '');
  return Number.isFinite(ms) ? Math.max(0, Math.ceil(ms)) : retryAfterMs(headers?.get('retry-after'), Date.now());
}

function detailsOf(error: unknown): JsonObject {
  if (!isJsonObject(error)) return {};
  return isJsonObject(error.error) ? error.error : error;
}

function statusOf({ status }: Report, { code, type }: JsonObject): number {
  if (BILLING.test(`${code} ${type}`)) return 402;
  if (status !== undefined) return status;
  if (typeof code === 'number' && code >= 400 && code < 600) return code;
  return LASTING.test(`${code} ${type}`) ? 400 : 500;
}

function reportedFault(report: Report, { baseUrl, region }: Endpoint, quote: (text: string) => string): Error {
  const details = detailsOf(report.error);
  const status = statusOf(report, details);
  const said = quote(typeof details.message === 'string' ? details.message : (report.message ?? ''));
  const message = `${new URL(baseUrl).host} answered ${report.status ?? 'with an error'}: "${said}"`;
  if ([408, 409, 429].includes(status) || status >= 500) return new ModelBusy(message, waitAskedIn(report.headers));
  const advice =
    (region ? AWS_ADVICE[status] : undefined) ?? ADVICE[status] ?? (status < 400 ? REDIRECT_ADVICE : REQUEST_ADVICE);
  return new StepError('model_error', `${message}. ${advice}`, { status: report.status ?? null });
}

function rootCause(error: unknown): unknown {
  return error instanceof Error && error.cause ? rootCause(error.cause) : error;
}

/** Sorts whatever an exchange threw into `ModelBusy` and `StepError`, without the key. */
export function modelFault(error: unknown, endpoint: Endpoint): Error {
  const { baseUrl, apiKey } = endpoint;
  const cause = rootCause(error);
  if (cause instanceof StepError || cause instanceof ModelBusy) return cause;
  if (cause instanceof Error && cause.name === 'CredentialsProviderError') {
    return new StepError(
      'model_error',
      'Bedrock needs AWS credentials, and none were found. Sign in, or set AWS_PROFILE.',
    );
  }
  const { host } = new URL(baseUrl);
  const quote = (text: string): string => scrub(text, apiKey ? [apiKey] : []).slice(0, MAX_QUOTED);
  const report = error as Report;
  if (error instanceof ReportedError || report.status !== undefined) return reportedFault(report, endpoint, quote);
  const reason = quote(messageOf(cause) || messageOf(error));
  return new ModelBusy(`No reply from ${host}: "${reason}". Check that the connection's \`baseUrl\` can be reached.`);
}
