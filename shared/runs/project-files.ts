import type { Fault } from '../definition/fault.ts';

/** Where each node lies on the canvas. */
export type Layout = Record<string, { x: number; y: number }>;

export interface TextFile {
  /** From the project's folder. */
  file: string;
  /** As it is saved, with its byte order mark and line ends. */
  text: string;
  /** Changes with the file's bytes. */
  revision: string;
}

/** `revision` is that of the file which the text was made from, or null for a new file. */
export interface Saving {
  text: string;
  revision: string | null;
}

export interface Saved extends TextFile {
  /** False if the file held this text already. */
  changed: boolean;
}

/** The files of one organization's project. */
export interface DraftFolder {
  list(): Promise<{ agent: string; file: string; faults: number }[]>;
  read(agent: string): Promise<TextFile>;
  save(agent: string, saving: Saving): Promise<Saved>;
  readLayout(agent: string): Promise<Layout>;
  saveLayout(agent: string, layout: Layout): Promise<void>;
  /** Validates a text as if it were the agent's file. `hash` is that of the draft which it would make. */
  check(agent: string, text: string): Promise<{ faults: Fault[]; hash?: string | undefined }>;
  readScript(file: string): Promise<TextFile>;
  saveScript(file: string, saving: Saving): Promise<Saved>;
  release(agent: string, revision: string): Promise<{ version: number; hash: string; file: string; created: boolean }>;
  skills(): Promise<string[]>;
  /** Has the host serve the files as they are now. Gives the reason if it cannot. */
  reload(): Promise<string | undefined>;
}

/** What `stepwell dev` lends the API, so that the console can edit agents. */
export type ProjectFiles = (organization: string) => Promise<DraftFolder>;
