import { type CallOptions, Client, Declined } from '../clients/client.ts';
import { isApiKey, isHttpUrl, keyedTransport } from '../clients/remote.ts';
import { CommandError } from '../errors.ts';

export class StepwellError extends Error {
  override readonly name = 'StepwellError';
  /** That of the API's problem, such as `not_found`, or `unreachable` if no answer came. */
  readonly code: string;
  /** Of the HTTP answer, if there was one. */
  readonly status: number | undefined;

  constructor(code: string, message: string, status?: number) {
    super(message);
    this.code = code;
    this.status = status;
  }
}

export interface Requests {
  call<Answer>(method: string, path: string, options?: Omit<CallOptions, 'as'>): Promise<Answer>;
  each<Item>(path: string, query?: CallOptions['query']): AsyncIterable<Item>;
  download(path: string): Promise<Uint8Array>;
}

function rethrow(error: unknown): never {
  if (!(error instanceof CommandError)) throw error;
  throw new StepwellError(error.code, error.message, error instanceof Declined ? error.status : undefined);
}

/** The command's own client, with errors that are meant for a program. */
export function requestsTo(url: string, apiKey: string | undefined): Requests {
  const key = apiKey?.trim() ?? '';
  if (!isHttpUrl(url)) throw new StepwellError('invalid', '`url` takes an address such as https://agents.example.com.');
  if (!isApiKey(key)) throw new StepwellError('invalid', '`apiKey` needs a key. `stepwell keys create` makes one.');
  const client = new Client(keyedTransport(url, key));
  return {
    call: <Answer>(method: string, path: string, options?: CallOptions) =>
      client.call<Answer>(method, path, options).catch(rethrow),
    download: (path) => client.download(path).catch(rethrow),
    async *each<Item>(path: string, query?: CallOptions['query']) {
      try {
        yield* client.each<Item>(path, query);
      } catch (error) {
        rethrow(error);
      }
    },
  };
}
