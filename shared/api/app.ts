import { type Context, Hono } from 'hono';
import type { Backend } from '../runs/backend.ts';
import { MAX_VALUE_BYTES, parseUntrustedJson } from '../values/json.ts';
import { confine } from './agent-limit.ts';
import { authenticate, authorize, type Caller, type Principal } from './auth.ts';
import { readBody } from './body.ts';
import { createChatApp } from './chat/app.ts';
import { checked } from './checked.ts';
import { createConsoleApp } from './console/app.ts';
import { createHooksApp } from './hooks.ts';
import { createCallbackPages, createSignInPages } from './oauth.ts';
import { openApiDocument } from './openapi.ts';
import { createFormPages } from './pages/form-pages.ts';
import { createWaitPages } from './pages/wait-pages.ts';
import { jsonResponse, noSuchRoute, problemResponse } from './responses.ts';
import { type Route, rawAnswer } from './route.ts';
import { ROUTES } from './routes/index.ts';
import { authenticateSession, sessionOrganizationOf } from './session-auth.ts';

export type AppEnv = { Bindings: { caller?: Caller; address?: string | undefined } };

/** A full-size input, and the object around it. */
const MAX_REQUEST_BYTES = MAX_VALUE_BYTES + 1024;

async function jsonBody(request: Request): Promise<unknown> {
  const text = new TextDecoder().decode(await readBody(request, MAX_REQUEST_BYTES));
  return text === '' ? {} : parseUntrustedJson(text);
}

function identify(backend: Backend, route: Route, request: Request, caller: Caller | undefined): Promise<Principal> {
  const organization = !caller && route.path.startsWith('/v1/') ? sessionOrganizationOf(request) : undefined;
  return organization ? authenticateSession(backend, organization, request) : authenticate(backend, request, caller);
}

async function serve(backend: Backend, route: Route, { req, env }: Context<AppEnv>): Promise<Response> {
  const principal = await identify(backend, route, req.raw, env?.caller);
  authorize(principal, route.access);
  const param = (name: string): string => req.param(name) ?? '';
  await confine({ ...principal, backend, param }, route.tie);
  const given = Object.entries(req.query()).filter(([, value]) => value !== '');
  const answer = await route.handle({
    ...principal,
    backend,
    request: req.raw,
    param,
    header: (name) => req.header(name),
    query: route.query && checked(route.query, Object.fromEntries(given)),
    body: route.body && checked(route.body, await jsonBody(req.raw)),
  });
  return route.answer === rawAnswer ? (answer as Response) : jsonResponse(answer, route.status?.(answer));
}

/** The whole HTTP interface, on either host. `scripts` is the folder that holds the built browser code. */
export function createApp(backend: Backend, scripts: string, firstOrganization: () => string): Hono<AppEnv> {
  const app = new Hono<AppEnv>();
  for (const route of ROUTES) {
    // A parameter is part of a key, so it may hold neither the separator nor more than a key can.
    const path = route.path.replace(/\{(\w+)\}/g, ':$1{[^/#]{1,400}}');
    app.on(route.method, path, (context) => serve(backend, route, context));
  }
  return app
    .get('/health', () => jsonResponse({ status: 'ok' }))
    .get('/openapi.json', () => jsonResponse(openApiDocument(ROUTES, backend.publicUrl)))
    .route('/', createHooksApp(backend))
    .route('/', createCallbackPages(backend))
    .route('/', createSignInPages(backend))
    .route('/', createWaitPages(backend))
    .route('/', createFormPages(backend))
    .route('/', createChatApp(backend, scripts))
    .route('/', createConsoleApp(backend, scripts, firstOrganization))
    .notFound(noSuchRoute)
    .onError((error) => {
      const response = problemResponse(backend.log, error);
      if (response.status === 401) response.headers.set('www-authenticate', 'Bearer');
      return response;
    });
}
