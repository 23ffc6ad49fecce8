import { APIError } from 'openai';
import type { CreateEmbeddingResponse } from 'openai/resources/embeddings';
import { type Config, type Embedding, isEmbeddingConnection } from '../definition/config.ts';
import { BASE_URLS } from '../models/base-urls.ts';
import { openAiClient } from '../models/openai-client.ts';
import { MAX_DIMENSIONS } from '../platform/ports.ts';
import { messageOf, StepError } from '../values/errors.ts';
import { scrub } from '../workspace/scrub.ts';
import { readSecret, type SecretSource } from '../workspace/secrets.ts';

export type Embed = (texts: string[], timeoutMs: number) => Promise<number[][]>;

const failure = (message: string): StepError => new StepError('embedding_failed', message);

function checked(data: { index: number; embedding: number[] }[] | undefined, count: number): number[][] {
  const vectors = (Array.isArray(data) ? data : []).toSorted((a, b) => a.index - b.index).map((one) => one.embedding);
  const length = vectors[0]?.length ?? 0;
  const isSound = (vector: number[]): boolean =>
    Array.isArray(vector) && vector.length === length && vector.every(Number.isFinite) && vector.some(Boolean);
  if (vectors.length !== count || !vectors.every(isSound)) {
    throw failure('The model did not give one vector for each text. Name a model that is made for embeddings.');
  }
  if (length > MAX_DIMENSIONS)
    throw failure(`The model's vectors pass ${MAX_DIMENSIONS} dimensions. Name a smaller one.`);
  return vectors;
}

/** What it gives makes one attempt, and throws a `StepError` that holds no secret. */
export async function openEmbedder(
  source: SecretSource,
  config: Config,
  { credentialId, model }: Embedding,
): Promise<Embed> {
  const connection = config.connections?.[credentialId];
  if (!connection || !isEmbeddingConnection(connection)) {
    throw failure(`stepwell.yaml has no openai or openai-compatible connection "${credentialId}" on this stage.`);
  }
  const apiKey = connection.apiKey ? await readSecret(source, config.organization, connection.apiKey.secret) : '';
  const client = openAiClient({ baseUrl: connection.baseUrl ?? BASE_URLS.openai, apiKey });
  const headers = { authorization: apiKey ? `Bearer ${apiKey}` : null };
  return async (input, timeout) => {
    // The SDK asks for base64 by default, which not every compatible server gives.
    const request = client.embeddings.create({ model, input, encoding_format: 'float' }, { timeout, headers });
    // The transport passes on no content type, so the SDK would give the reply as text.
    const answer = request.asResponse().then((response) => response.json() as Promise<CreateEmbeddingResponse>);
    const reply = await answer.catch((error: unknown) => {
      // A refusal of the key quotes part of it.
      const said = error instanceof APIError && error.status === 401 ? '401, the key was refused' : messageOf(error);
      const safe = scrub(said, apiKey ? [apiKey] : []);
      throw failure(
        `The connection "${credentialId}" gave no embeddings (${safe.slice(0, 300)}). Check it and the model's name.`,
      );
    });
    return checked(reply?.data, input.length);
  };
}
