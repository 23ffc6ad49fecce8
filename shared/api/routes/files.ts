import { z } from 'zod';
import { mediaTypeOf } from '../../documents/media-type.ts';
import { fileBlob, findFile, listFiles } from '../../runs/files.ts';
import { readRun } from '../../runs/run.ts';
import { openUpload, storeUpload } from '../../runs/uploads.ts';
import { Refusal } from '../../values/errors.ts';
import { type FileReference, MAX_FILE_BYTES } from '../../values/file.ts';
import { lastSegment } from '../../values/file-name.ts';
import { asAttachment, blobResponse } from '../downloads.ts';
import { bytesOf, declaredType, MEDIA_TYPE } from '../posted-file.ts';
import { pageOf, paging, type Route, rawAnswer, route } from '../route.ts';
import { fileView, uploadView } from '../views.ts';

const naming = {
  name: z
    .string("Give the file's `name`")
    .max(255)
    .refine((name) => /^(?!\.{0,2}$)\P{Cc}+$/u.test(lastSegment(name)), 'Expected a file name such as invoice.pdf'),
  type: z.string().regex(MEDIA_TYPE, 'Expected a media type such as text/csv').optional(),
};

function described(name: string, declared: string | undefined): Pick<FileReference, 'name' | 'type'> {
  return { name: lastSegment(name), type: mediaTypeOf(name, declaredType(declared)) };
}

export const fileRoutes: Route[] = [
  route({
    method: 'post',
    path: '/v1/files',
    summary: "Upload a file, to put in a run's input within a day. On AWS it may have 4 MB.",
    access: 'operator',
    tie: 'handler',
    query: z.object(naming),
    takesBytes: true,
    answer: fileView,
    status: () => 201,
    async handle(call) {
      const { backend, organization, query, header } = call;
      const bytes = await bytesOf(call, 'For a larger file, ask POST /v1/uploads where to put it.');
      const named = described(query.name, query.type ?? header('content-type'));
      return storeUpload(backend, organization, { ...named, bytes }, { onlyAgent: call.onlyAgent });
    },
  }),
  route({
    method: 'post',
    path: '/v1/uploads',
    summary: 'Ask where to put a file of over 4 MB.',
    access: 'operator',
    tie: 'handler',
    body: z.strictObject({ ...naming, size: z.int().min(0) }),
    answer: uploadView,
    async handle({ backend, organization, onlyAgent, body: { name, type, size } }) {
      if (size > MAX_FILE_BYTES)
        throw new Refusal('too_large', `A file may have ${MAX_FILE_BYTES / 2 ** 20} MB. Send a smaller one.`);
      if (!backend.blobLinks) return { file: null, url: null };
      const { file, blob } = await openUpload(backend, organization, { ...described(name, type), size }, onlyAgent);
      return { file, url: await backend.blobLinks.toPut(blob, size) };
    },
  }),
  route({
    method: 'get',
    path: '/v1/runs/{id}/files',
    summary: 'List the files that a run was given or made. It shares them with its parent and children.',
    access: 'viewer',
    tie: 'run',
    query: z.object({
      ...paging,
      cursor: z
        .string()
        .regex(/^file_\w{32}$/)
        .optional(),
    }),
    answer: pageOf(fileView),
    async handle({ backend, organization, param, query }) {
      const run = await readRun(backend, { organization, id: param('id') });
      const { items, cursor = null } = await listFiles(backend, run, query);
      return { items, cursor };
    },
  }),
  route({
    method: 'get',
    path: '/v1/runs/{id}/files/{file}',
    summary: 'Download a file of a run.',
    access: 'viewer',
    tie: 'run',
    answer: rawAnswer,
    async handle({ backend, organization, param }) {
      const run = await readRun(backend, { organization, id: param('id') });
      const file = await findFile(backend, run, param('file'));
      if (!file) throw new Refusal('not_found', `This run has no such file. GET /v1/runs/${run.id}/files lists them.`);
      const as = { type: file.type, disposition: asAttachment(file.name) };
      return blobResponse(backend, fileBlob(run, file.id), file.size, as);
    },
  }),
];
