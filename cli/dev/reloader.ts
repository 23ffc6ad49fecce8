import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import { type Fault, InvalidDefinition } from '../../shared/definition/fault.ts';
import { chooseOrganization, faultsFrom } from '../../shared/releases/guests.ts';
import type { Project } from '../../shared/releases/project.ts';
import { addressesOf } from '../../shared/triggers/addresses.ts';
import { mailDomain } from '../../shared/triggers/email/addresses.ts';
import type { MailRoutes } from '../../shared/triggers/email/organizations.ts';
import { describeError } from '../errors.ts';
import { note } from '../output.ts';
import type { ProjectHost, ServedProject } from '../project-host.ts';

/** Loads the project again and again, one load at a time, and says what has changed. */
export class Reloader {
  readonly #host: ProjectHost;
  readonly #inTurn = pLimit(1);
  #project: ServedProject;
  #complaint = '';

  constructor(host: ProjectHost, loaded: ServedProject) {
    this.#host = host;
    this.#project = loaded;
    this.#complainOf(loaded);
  }

  get organization(): string {
    return this.#project.file.organization;
  }

  get mailRoutes(): MailRoutes {
    const guests = new Map(this.#project.guests.map(({ file }) => [mailDomain(file), file.organization]));
    return { first: this.organization, guests };
  }

  /** The URL of each webhook, by agent. A guest's agent is `organization/agent`. */
  get webhooks(): Record<string, string> {
    const hooks = [this.#project, ...this.#project.guests].flatMap(({ file, drafts }, at) =>
      [...drafts].flatMap(([name, { bundle }]) => {
        const { webhook } = addressesOf(this.#host.backend.publicUrl, file, bundle.agent);
        return webhook ? [[at === 0 ? name : `${file.organization}/${name}`, webhook]] : [];
      }),
    );
    return Object.fromEntries(hooks);
  }

  /** Gives the faults in that organization's definitions. Whatever else goes wrong is both printed and thrown. */
  async reload(organization?: string): Promise<Fault[]> {
    const refused = await this.#load();
    const { faults } = this.projectOf(organization);
    return refused ?? faults;
  }

  /** Gives the reason if nothing could be loaded. */
  async reloadOrExplain(): Promise<string | undefined> {
    const failure = await this.#load().then(
      (faults) => faults && new InvalidDefinition(faults),
      (error) => error,
    );
    return failure && describeError(failure).lines.join('\n');
  }

  /** As it last loaded. */
  projectOf(organization?: string): Project {
    return chooseOrganization<Project>([this.#project, ...this.#project.guests], organization);
  }

  /** Gives the faults that kept everything from loading, if any did. */
  #load(): Promise<Fault[] | undefined> {
    return this.#inTurn(async () => {
      try {
        const before = this.#project;
        this.#project = await this.#host.reload();
        this.#announceChangesSince(before);
        this.#complainOf(this.#project);
      } catch (error) {
        this.#complain(error);
        if (error instanceof InvalidDefinition) return error.faults;
        throw error;
      }
    });
  }

  /** Resolves once no load is under way. */
  settled(): Promise<void> {
    return this.#inTurn(() => undefined);
  }

  #announceChangesSince(before: Project): void {
    const { file, drafts } = this.#project;
    if (!isDeepStrictEqual(file, before.file)) note('Loaded stepwell.yaml.');
    for (const [name, { hash }] of drafts) {
      if (hash === before.drafts.get(name)?.hash) continue;
      const url = this.webhooks[name];
      note(`Loaded ${name}${url ? `, whose webhook is ${url}` : '.'}`);
    }
  }

  #complainOf({ faults: own, guests }: ServedProject): void {
    const faults = [...own, ...guests.flatMap((guest) => faultsFrom(guest.folder, guest.faults))];
    if (faults.length > 0) this.#complain(new InvalidDefinition(faults));
    else this.#complaint = '';
  }

  #complain(error: unknown): void {
    const { lines } = describeError(error);
    if (lines.join() !== this.#complaint) note(...lines, 'Until that is fixed, what last loaded is served.');
    this.#complaint = lines.join();
  }
}
