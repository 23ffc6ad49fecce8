import type { SecretSource } from '../workspace/secrets.ts';
import type { Drafts } from './drafts.ts';
import type { DueItem } from './due.ts';
import type { ProjectFiles } from './project-files.ts';

/** A host, as product logic sees it. `worker/backend.ts` makes one. */
export interface Backend extends SecretSource {
  /** Where people and senders reach the HTTP API, with no slash at the end. */
  publicUrl: string;
  /** Set where one process at a time runs every step, so that a claim from any other is known to be dead. */
  soleProcess?: string;
  /** Aborted when the host wants its workers to hand back. */
  stopping?: AbortSignal;
  /** Set where steps and the HTTP API share a process, so that a chat's page can show a reply as it is written. */
  drafts?: Drafts;
  /** Set by `stepwell dev`, whose agents are files that the console may change. */
  projectFiles?: ProjectFiles | undefined;
  /** Set for the sweep of a host that cannot refuse mail, and so holds it. True if more is ready than it had time for. */
  settleHeldMail?(owner: { organization: string; agent: string }): Promise<boolean>;
  /** Tries a stored follow-up at once. It never throws: the sweep does what is left. */
  follow(item: DueItem): Promise<void>;
}
