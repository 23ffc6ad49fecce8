import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Config, configFor } from '../../shared/definition/config.ts';
import type { Release } from '../../shared/definition/release.ts';
import type { TestCase } from '../../shared/definition/test-case.ts';
import { VirtualClock } from '../../shared/platform/local/virtual-clock.ts';
import type { Log, Platform } from '../../shared/platform/ports.ts';
import type { Project } from '../../shared/releases/project.ts';
import type { StandIns } from '../../shared/tools/stand-ins.ts';
import { StepError } from '../../shared/values/errors.ts';
import { instantOf } from '../../shared/values/instant.ts';
import type { JsonObject } from '../../shared/values/json.ts';
import { Client } from '../clients/client.ts';
import type { Meter } from '../cost/meter.ts';
import { type Host, openHost } from '../embedded-host.ts';
import { shown } from './pattern.ts';
import { Replies } from './replies.ts';
import { Stubs } from './stubs.ts';

/** It appears in links. Nothing listens there. */
const PUBLIC_URL = 'http://stepwell.test';

/** What a case runs. */
export interface Subject {
  project: Project;
  /** The draft or release under test. */
  current: Release;
  /** What a run starts on, if that is an earlier release. */
  first: Release;
}

/** The host of one case, and what it has seen. */
export interface Bench {
  host: Host;
  client: Client;
  clock: VirtualClock;
  config: Config;
  replies: Replies;
  stubs: Stubs;
  mail: JsonObject[];
  /** Each fails the case, even if the agent takes an `error` exit and goes on. */
  problems: string[];
  meter: Meter | undefined;
  /** For looking at runs, which is no part of what they cost. */
  observe<T>(work: () => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

/** Without embeddings, which would call a model, knowledge is searched by keyword. */
function offline({ project, current }: Subject): Project {
  const knowledge = Object.fromEntries(Object.keys(project.file.knowledge ?? {}).map((base) => [base, null]));
  const drafts = new Map(current.version === 'draft' ? [[current.bundle.agent.name, current]] : []);
  return { ...project, file: { ...project.file, knowledge }, drafts, faults: [] };
}

function clientOf({ app }: Host, organization: string, meter: Meter | undefined): Client {
  return new Client({
    send: async ({ method, path, headers, body, as }) => {
      meter?.httpRequest();
      return app.fetch(new Request(PUBLIC_URL + path, { method, headers, body }), {
        caller: { organization, as, embedded: true },
      });
    },
  });
}

export async function openBench(testCase: TestCase, subject: Subject, meter?: Meter): Promise<Bench> {
  const project = offline(subject);
  const config = configFor(project.file);
  const problems: string[] = [];
  const mail: JsonObject[] = [];
  const fail = (problem: string): StepError => {
    problems.push(problem);
    return new StepError('test_failed', problem);
  };
  const log: Log = {
    info() {},
    count() {},
    error: (message, fields) => void problems.push(`${message}: ${shown(fields)}`),
  };
  const wrap = (platform: Platform): Platform => {
    const tested: Platform = {
      ...platform,
      mail: { send: async ({ to, subject, text }) => void mail.push({ to, subject, text }) },
    };
    return meter?.wrap(tested) ?? tested;
  };
  const wrapSandbox = meter?.wrapSandbox.bind(meter);
  const observe: Bench['observe'] = (work) => (meter ? meter.aside(work) : work());
  const clock = new VirtualClock(testCase.now ? instantOf(testCase.now) : Date.now());
  const dataDir = await mkdtemp(join(tmpdir(), 'stepwell-case-'));
  // Passive, since the case sweeps by itself: a sweep every few seconds would make virtual days slow.
  const host = await openHost({
    dataDir,
    publicUrl: PUBLIC_URL,
    clock,
    log,
    wrap,
    wrapSandbox,
    inMemory: true,
    passive: true,
  });
  const close = (): Promise<void> => host.close().finally(() => rm(dataDir, { recursive: true, force: true }));
  const replies = new Replies(testCase.replies, fail);
  const stubs = new Stubs(testCase.tools ?? [], config, fail);
  const standIns: StandIns = { tool: (real) => stubs.standIn(real), model: (place) => replies.providerFor(place) };
  Object.assign(host.backend, { standIns });
  const releases = [...new Set([subject.first, subject.current])].filter(({ version }) => version !== 'draft');
  await observe(() => host.load(project, releases)).catch(async (error) => {
    await close();
    throw error;
  });
  const client = clientOf(host, config.organization, meter);
  return { host, client, clock, config, replies, stubs, mail, problems, meter, observe, close };
}
