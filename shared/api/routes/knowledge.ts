import { z } from 'zod';
import { embeddingOf, findBase, listBases } from '../../knowledge/bases.ts';
import type { KnowledgeDocument } from '../../knowledge/document.ts';
import { bytesOf, declaredType } from '../posted-file.ts';
import { pageOf, paging, type Route, route } from '../route.ts';

const baseView = z.object({
  name: z.string(),
  documents: z.int(),
  embeddingModel: z.string().nullable(),
  incomplete: z.array(z.string()).describe('Why a search may miss something.'),
});
export type BaseView = z.output<typeof baseView>;

const documentView = z.object({
  name: z.string(),
  source: z.enum(['project', 'api']),
  size: z.int(),
  passages: z.int(),
  problem: z.string().nullable().describe('Why it cannot be searched.'),
});
export type DocumentView = z.output<typeof documentView>;

const foundView = z.object({
  passages: z.array(
    z.object({ id: z.string(), base: z.string(), document: z.string(), place: z.string(), text: z.string() }),
  ),
  incomplete: z.array(z.string()).optional().describe('Why something may have been missed.'),
});
export type FoundView = z.output<typeof foundView>;

function present({ name, source, size, passages, problem }: KnowledgeDocument): DocumentView {
  return { name, source, size, passages: passages.length, problem: problem ?? null };
}

const DOCUMENT = '/v1/knowledge/{base}/documents/{name}';

export const knowledgeRoutes: Route[] = [
  route({
    method: 'get',
    path: '/v1/knowledge',
    summary: 'List the knowledge bases.',
    access: 'viewer',
    answer: pageOf(baseView),
    async handle({ backend, config }) {
      const { shortcomings } = await import('../../knowledge/search.ts');
      const items = (await listBases(backend, config)).map((head) => ({
        name: head.base,
        documents: head.documents,
        embeddingModel: embeddingOf(config, head.base)?.model ?? null,
        incomplete: shortcomings(config, head),
      }));
      return { items, cursor: null };
    },
  }),
  route({
    method: 'get',
    path: '/v1/knowledge/{base}/documents',
    summary: "List a knowledge base's documents, by name.",
    access: 'viewer',
    query: z.object({ ...paging, cursor: z.base64url().max(6000).optional() }),
    answer: pageOf(documentView),
    async handle({ backend, organization, config, param, query: { cursor = '', limit } }) {
      const { openShelf } = await import('../../knowledge/shelves.ts');
      const head = await findBase(backend, config, param('base'));
      const { documents } = await openShelf(backend, { organization, base: head.base }, head);
      const after = Buffer.from(cursor, 'base64url').toString();
      const keys = [...documents.keys()].filter((key) => key > after).sort();
      return {
        items: keys.slice(0, limit).map((key) => present(documents.get(key) as KnowledgeDocument)),
        cursor: keys.length > limit ? Buffer.from(keys[limit - 1] as string).toString('base64url') : null,
      };
    },
  }),
  route({
    method: 'get',
    path: '/v1/knowledge/{base}/search',
    summary: 'Search a knowledge base, as the tool knowledge_search does.',
    access: 'viewer',
    query: z.object({
      query: z.string('Give the `query`').max(2000),
      limit: z.coerce.number().int().min(1).max(20).optional(),
    }),
    answer: foundView,
    async handle({ backend, config, param, query }) {
      const { searchKnowledge } = await import('../../knowledge/search.ts');
      return searchKnowledge(backend, config, { ...query, bases: [param('base')] });
    },
  }),
  route({
    method: 'put',
    path: DOCUMENT,
    summary: 'Add or replace a document, whose bytes are the body. On AWS it may have 4 MB.',
    access: 'builder',
    takesBytes: true,
    answer: documentView,
    async handle(call) {
      const { backend, config, param, header } = call;
      const { putDocument } = await import('../../knowledge/uploads.ts');
      const bytes = await bytesOf(call, 'Put a larger document in the project, under knowledge/.');
      const file = { name: param('name'), type: declaredType(header('content-type')), bytes };
      return present(await putDocument(backend, config, param('base'), file));
    },
  }),
  route({
    method: 'delete',
    path: DOCUMENT,
    summary: 'Remove a document that was uploaded.',
    access: 'builder',
    answer: documentView,
    async handle({ backend, config, param }) {
      const { removeDocument } = await import('../../knowledge/uploads.ts');
      return present(await removeDocument(backend, config, param('base'), param('name')));
    },
  }),
];
