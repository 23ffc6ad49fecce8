import { timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { consoleAddress } from '../../shared/api/console/ticket.ts';
import { jsonResponse, problemResponse } from '../../shared/api/responses.ts';
import { hasCode } from '../../shared/platform/local/files.ts';
import { Refusal } from '../../shared/values/errors.ts';
import { sha256 } from '../../shared/workspace/ids.ts';
import type { Host } from '../embedded-host.ts';
import { AS_HEADER, CONSOLE_PATH, localUrl, ORGANIZATION_HEADER, RELOAD_PATH, TOKEN_HEADER } from './address.ts';
import type { Reloader } from './reloader.ts';

/** `address` is the other end of the socket. */
type Handler = (request: Request, address?: string) => Response | Promise<Response>;

export interface DevServer {
  url: string;
  /** Requests that came earlier have waited for this. */
  serve(handler: Handler): void;
  close(): Promise<void>;
}

/** How long the requests in flight have to finish, once it stops. */
const GRACE_MS = 1000;

/** It listens before there is a host, since the host's links need the port. */
export async function listen(port: number): Promise<DevServer> {
  let serve!: DevServer['serve'];
  const ready = new Promise<Handler>((resolve) => {
    serve = resolve;
  });
  const server = createServer(
    getRequestListener(async (request, { incoming }) => {
      const address = incoming.socket.remoteAddress;
      return (await ready)(request, address);
    }),
  );
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((error) => {
    const cause = hasCode(error, 'EADDRINUSE') ? 'is in use' : `cannot be used (${error.code})`;
    throw new Refusal('conflict', `Port ${port} ${cause}. Choose another with --port, or any free one with --port 0.`);
  });
  return {
    url: localUrl((server.address() as AddressInfo).port),
    serve,
    async close() {
      const timer = setTimeout(() => server.closeAllConnections(), GRACE_MS);
      await once(server.close(), 'close');
      clearTimeout(timer);
    },
  };
}

/** Serves the app. Whoever shows the token is the owner of the data folder. */
export function devHandler({ app, backend }: Host, reloader: Reloader, token: string): Handler {
  const expected = Buffer.from(sha256(token));
  return async (request, address) => {
    const shown = request.headers.get(TOKEN_HEADER);
    if (shown === null || !timingSafeEqual(Buffer.from(sha256(shown)), expected))
      return app.fetch(request, { address });
    const header = request.headers.get(ORGANIZATION_HEADER);
    const named = header === null ? undefined : decodeURIComponent(header);
    if (new URL(request.url).pathname === RELOAD_PATH) {
      return reloader.reload(named).then(
        (faults) => jsonResponse({ faults }),
        (error) => problemResponse(backend.log, error),
      );
    }
    const as = request.headers.get(AS_HEADER);
    const caller = {
      organization: named ?? reloader.organization,
      as: as === null ? undefined : decodeURIComponent(as),
    };
    if (new URL(request.url).pathname === CONSOLE_PATH) {
      return consoleAddress(backend, caller.organization, caller.as).then(
        (url) => jsonResponse({ url }),
        (error) => problemResponse(backend.log, error),
      );
    }
    return app.fetch(request, { caller: { ...caller, embedded: true } });
  };
}
