import { posix } from 'node:path';
import type { Platform } from '../../platform/ports.ts';
import type { Place } from '../../runs/place.ts';
import { runFolder } from '../../runs/run.ts';
import { parseJson } from '../../values/json.ts';
import { randomHex } from '../../workspace/ids.ts';
import { type Packed, pack } from '../../workspace/packed.ts';
import type { PoolState } from './pool.ts';

// With many items parked, each wake stores a large state, so the one before it is deleted.

export const UNSTARTED: PoolState = { next: 0, parked: [] };

export function packPool({ backend, run }: Place, state: PoolState): Promise<Packed<PoolState>> {
  return pack(backend.blobs, `${runFolder(run)}/pools/${randomHex(8)}`, state);
}

/** If another worker has replaced it meanwhile, every item is looked at again. */
export async function loadPool({ backend }: { backend: Platform }, packed: Packed<PoolState>): Promise<PoolState> {
  if ('value' in packed) return packed.value;
  const bytes = await backend.blobs.get(packed.blob);
  return bytes ? (parseJson(new TextDecoder().decode(bytes)) as unknown as PoolState) : UNSTARTED;
}

export async function dropPool({ backend }: Place, packed: Packed<PoolState>): Promise<void> {
  if ('blob' in packed) await backend.blobs.deleteFolder(posix.dirname(packed.blob));
}
