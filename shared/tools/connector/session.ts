import { setTimeout as sleep } from 'node:timers/promises';
import { ZodError } from 'zod';
import type { Credentials } from '../../connectors/credentials/credentials.ts';
import { TokenOutage } from '../../connectors/credentials/token-endpoint.ts';
import { type OutgoingRequest, prepareRequest } from '../../connectors/http/request.ts';
import { sendRequest } from '../../connectors/http/send.ts';
import { composeMail } from '../../platform/mime.ts';
import { readFile } from '../../runs/files.ts';
import { StepError } from '../../values/errors.ts';
import type { Api, Vendor, VendorRequest, VendorResponse } from '../../vendors/connector.ts';
import { scrub } from '../../workspace/scrub.ts';
import { judge } from '../http-attempt.ts';
import { keepFile } from '../keep-file.ts';
import type { Attempt, Settled, ToolPlace } from '../tool.ts';

/** A rate limit met part of the way is sat out if it is short, since the next attempt would start from the first page. */
const SHORT_WAIT_MS = 5000;
const MAX_SHORT_WAITS = 3;

export interface Opened {
  name: string;
  settings: unknown;
  vendor: Vendor<unknown>;
  allow: readonly string[];
}

type Unsuccessful = Exclude<Attempt, { outcome: 'done' }>;

/** Unwinds an action from the request that ended it. */
class Halt extends Error {
  readonly attempt: Unsuccessful;

  constructor(attempt: Unsuccessful) {
    super('A request failed');
    this.attempt = attempt;
  }
}

export function attemptOf(error: unknown): Unsuccessful {
  if (error instanceof Halt) return error.attempt;
  if (error instanceof TokenOutage) return { outcome: 'retry', otherwise: { outcome: 'failed', error } };
  if (error instanceof StepError) return { outcome: 'failed', error };
  if (!(error instanceof ZodError)) throw error;
  const at = error.issues[0]?.path.join('.') || 'its body';
  const message = `The answer is not as the service documents it, at ${at}. Check the connection's address.`;
  return { outcome: 'failed', error: new StepError('unexpected_answer', message) };
}

/** One attempt at an action: its requests share the credentials, a deadline, and whether anything has been written. */
export class Session {
  readonly #place: ToolPlace;
  readonly #opened: Opened;
  readonly #deadline: number;
  #credentials: Credentials;
  #answered = 0;
  #written = false;

  constructor(place: ToolPlace, opened: Opened, credentials: Credentials, timeoutMs: number) {
    this.#place = place;
    this.#opened = opened;
    this.#credentials = credentials;
    this.#deadline = performance.now() + timeoutMs;
  }

  api(key: string): Api<unknown> {
    const { backend, run } = this.#place;
    return {
      ...{ settings: this.#opened.settings, key },
      read: (request) => this.#request(request, false),
      write: (request) => this.#request(request, true),
      readFile: (file) => readFile(backend, run, file),
      saveFile: (file) => keepFile(this.#place, file),
      composeMail,
    };
  }

  /** What a throw from the action means. */
  failure(error: unknown): Attempt {
    const attempt = attemptOf(error);
    const otherwise: Settled = 'otherwise' in attempt ? attempt.otherwise : attempt;
    if (!this.#written) return attempt;
    const cause = otherwise.outcome === 'failed' ? ` ${otherwise.error.message}` : '';
    return { outcome: 'unknown', reason: `It was taken, at least in part, and then failed.${cause}`, otherwise };
  }

  #outgoing({ method = 'GET', url, query, headers, body, raw }: VendorRequest): OutgoingRequest {
    const timeoutMs = Math.floor(this.#deadline - performance.now());
    if (timeoutMs <= 0) throw new StepError('timeout', `${this.#opened.name} took too long. Ask for less at a time.`);
    const isBytes = body instanceof Uint8Array;
    const prepared = prepareRequest({ method, url, query, headers, body: isBytes ? null : body });
    return { ...prepared, ...(isBytes && { body }), timeoutMs, raw };
  }

  async #send(request: VendorRequest, write: boolean): Promise<{ attempt: Attempt; status?: number }> {
    const { name, vendor, allow } = this.#opened;
    const outgoing = this.#outgoing(request);
    const { origin } = new URL(outgoing.url);
    const own = vendor.origins.includes(origin);
    if (!own && !request.anonymous)
      throw new StepError('invalid_request', `${name} may not call ${origin}: its connection is for another address.`);
    const { headers, secrets } = this.#credentials;
    const connection = own ? { origin, headers: request.anonymous ? {} : headers } : undefined;
    const delivery = scrub(await sendRequest(outgoing, { allow, connection, write }), secrets);
    const response = delivery.outcome === 'answered' ? delivery.response : undefined;
    // A session that the credentials have opened is as good as they are.
    delete response?.headers['set-cookie'];
    const fault = response && vendor.faultOf?.(response);
    const status = fault?.status ?? response?.status;
    if (response && status && request.tolerate?.includes(status))
      return { attempt: { outcome: 'done', result: response }, status };
    const attempt = judge(delivery, { write, summary: name, fault }, this.#place.backend.clock.now());
    // The loss of a read says nothing about the action's write.
    if (attempt.outcome === 'unknown' && !write) return { attempt: { outcome: 'retry', otherwise: attempt.otherwise } };
    return { attempt, status };
  }

  async #request(request: VendorRequest, write: boolean): Promise<VendorResponse> {
    let renewed = false;
    for (let waits = 0; ; ) {
      const { attempt, status = 0 } = await this.#send(request, write);
      if (attempt.outcome === 'done') {
        this.#answered += 1;
        this.#written ||= write && status < 400;
        return attempt.result as VendorResponse;
      }
      const waitMs = attempt.outcome === 'retry' ? (attempt.retryAfterMs ?? 1000) : Infinity;
      if (status === 401 && !renewed && !request.anonymous && this.#credentials.renew) {
        this.#credentials = await this.#credentials.renew();
        renewed = true;
      } else if (this.#answered > 0 && waitMs <= SHORT_WAIT_MS && waits++ < MAX_SHORT_WAITS) await sleep(waitMs);
      else throw new Halt(attempt);
    }
  }
}
