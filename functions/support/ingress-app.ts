import type { Hono } from 'hono';
import { createHooksApp } from '../../shared/api/hooks.ts';
import { createCallbackPages } from '../../shared/api/oauth.ts';
import { backend } from './backend.ts';

export const app: Hono = createHooksApp(backend).route('/', createCallbackPages(backend));
