import { oauthVendorOf } from '../../connectors/credentials/authorization.ts';
import { connectionsNamedIn } from '../../definition/named-connections.ts';
import type { Backend } from '../../runs/backend.ts';
import type { Run } from '../../runs/run.ts';
import { Refusal } from '../../values/errors.ts';
import { readBundle } from '../../workspace/bundles.ts';
import { findMember } from '../../workspace/members.ts';
import { readCurrentConfig } from '../../workspace/settings.ts';

/** A retry acts as the run's member, so a colleague could otherwise have their mailbox read again at will. */
export async function refuseAnothersAccount(
  backend: Backend,
  { organization, member, attended }: Run,
  release: string,
  by: string | undefined,
): Promise<void> {
  if (!attended || member === undefined || by === undefined || by === member) return;
  const config = await readCurrentConfig(backend, organization);
  if (findMember(config, by)?.role === 'owner') return;
  for (const name of connectionsNamedIn(config, [await readBundle(backend, organization, release)])) {
    if ((await oauthVendorOf(config, name))?.auth.per === 'member')
      throw new Refusal('forbidden', `This run uses ${member}'s own "${name}". They or an owner can retry it.`);
  }
}
