import { z } from 'zod';
import { mediaTypeOf } from '../../documents/media-type.ts';
import { fileBlob, findFile, listFiles } from '../../runs/files.ts';
import { readRun } from '../../runs/run.ts';
import { openUpload } from '../../runs/uploads.ts';
import { Refusal } from '../../values/errors.ts';
import { type FileReference, MAX_FILE_BYTES } from '../../values/file.ts';
import { lastSegment } from '../../values/file-name.ts';
import { essenceOf, FORM_TYPE } from '../../values/media-type.ts';
import { readBody } from '../body.ts';
import { asAttachment, blobResponse } from '../downloads.ts';
import { type Call, pageOf, paging, type Route, rawAnswer, route } from '../route.ts';
import { fileView, MAX_CARRIED_BYTES, uploadView } from '../views.ts';

const MEDIA_TYPE = /^[\w.+-]{1,100}\/[\w.+-]{1,100}(;[ -~]{0,100})?$/;

/** What curl declares when it is told nothing. */

const naming = {
  name: z
    .string("Give the file's `name`")
    .max(255)
    .refine((name) => /^(?!\.{0,2}$)\P{Cc}+$/u.test(lastSegment(name)), 'Expected a file name such as invoice.pdf'),
  type: z.string().regex(MEDIA_TYPE, 'Expected a media type such as text/csv').optional(),
};

export const declaredType = (type: string | undefined): string | undefined =>
  type && MEDIA_TYPE.test(type) && essenceOf(type) !== FORM_TYPE ? type : undefined;

function described(name: string, declared: string | undefined, size: number): Omit<FileReference, 'id'> {
  return { name: lastSegment(name), type: mediaTypeOf(name, declaredType(declared)), size };
}

export async function bytesOf(
  { backend, request, header }: Call<unknown, unknown>,
  ifLarger: string,
): Promise<Uint8Array> {
  const type = essenceOf(header('content-type') ?? '');
  if (type.startsWith('multipart/')) {
    throw new Refusal('invalid', "Send the file's bytes alone as the body, as `curl --data-binary @FILE` does.");
  }
  const bytes = await readBody(request, MAX_FILE_BYTES);
  if (!backend.blobLinks) return bytes;
  if (bytes.length > MAX_CARRIED_BYTES) {
    throw new Refusal('too_large', `This route takes 4 MB. ${ifLarger}`);
  }
  // API Gateway reads a body of such a type as UTF-8, and replaces each byte that is not.
  if (/^text\/|json|xml|javascript$/.test(type) && !type.includes('vnd.') && Buffer.from(bytes).includes('\ufffd')) {
    throw new Refusal('invalid', 'This text is not UTF-8. Send it as application/octet-stream, which keeps its bytes.');
  }
  return bytes;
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
      const type = query.type ?? header('content-type');
      const { file, blob } = await openUpload(
        backend,
        organization,
        described(query.name, type, bytes.length),
        call.onlyAgent,
      );
      await backend.blobs.put(blob, bytes);
      return file;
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
      if (size > MAX_FILE_BYTES) throw new Refusal('too_large', `A file may have ${MAX_FILE_BYTES / 2 ** 20} MB.`);
      if (!backend.blobLinks) return { file: null, url: null };
      const { file, blob } = await openUpload(backend, organization, described(name, type, size), onlyAgent);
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
