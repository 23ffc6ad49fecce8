import { isModelConnection, type ModelConnection } from '../definition/config.ts';
import { type Tariff, tariffOf } from '../definition/prices.ts';
import type { Provider } from '../models/model.ts';
import { openProvider } from '../models/provider.ts';
import type { Backend } from '../runs/backend.ts';
import type { Place } from '../runs/place.ts';
import type { ModelChoice } from '../steps/conversation.ts';
import { standInsOf } from '../tools/stand-ins.ts';
import { StepError } from '../values/errors.ts';
import { readSecret } from '../workspace/secrets.ts';
import { readConfig } from '../workspace/settings.ts';

export interface ChosenModel {
  credentialId: string;
  model: string;
  scripted: boolean;
  provider: Provider;
  secrets: string[];
  tariff(): Promise<Tariff | undefined>;
}

/** Finding a model in the price list is slow. A connection is another object whenever the settings are read again. */
const tariffs = new WeakMap<ModelConnection, Map<string, Tariff | undefined>>();

async function knownTariff(connection: ModelConnection, model: string): Promise<Tariff | undefined> {
  const known = tariffs.get(connection) ?? new Map();
  tariffs.set(connection, known);
  if (!known.has(model)) known.set(model, await tariffOf(connection, model));
  return known.get(model);
}

export const chooseModel = (place: Place, choice: ModelChoice): Promise<ChosenModel> =>
  openModel(place.backend, place.run.organization, choice, standInsOf(place.backend)?.model(place));

export async function openModel(
  backend: Backend,
  organization: string,
  choice: Pick<ModelChoice, 'credentialId' | 'model'>,
  standIn?: Provider,
): Promise<ChosenModel> {
  const { connections, defaultModel } = await readConfig(backend, organization);
  const credentialId = choice.credentialId ?? defaultModel?.credentialId ?? '';
  const connection = connections?.[credentialId];
  if (!connection || !isModelConnection(connection)) {
    throw new StepError('unknown_connection', `stepwell.yaml has no model connection "${credentialId}" on this stage.`);
  }
  const scripted = connection.type === 'scripted';
  const model = scripted ? (choice.model ?? 'scripted') : (choice.model ?? defaultModel?.model);
  if (!model)
    throw new StepError('unknown_model', 'This step names no model, and stepwell.yaml has no `defaultModel`.');
  const secret = !standIn && 'apiKey' in connection ? connection.apiKey?.secret : undefined;
  const apiKey = secret && (await readSecret(backend, organization, secret));
  return {
    credentialId,
    model,
    scripted,
    provider: standIn ?? (await openProvider(connection, apiKey)),
    secrets: apiKey ? [apiKey] : [],
    tariff: () => knownTariff(connection, model),
  };
}
