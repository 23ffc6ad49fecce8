import { declareBuiltIn } from '../definition/tools.ts';
import { mediaTypeOf } from '../documents/media-type.ts';
import { readFile, saveFile } from '../runs/files.ts';
import { timeLeft } from '../runs/place.ts';
import { INPUT_DIR, MAX_INPUT_FILE_BYTES, SCRIPT_TIMEOUT_MS, type ScriptFile } from '../sandbox/sandbox.ts';
import { type Language, SANDBOX_GUIDE, SCRIPT_GUIDES, type ScriptOutput } from '../steps/script.ts';
import { StepError } from '../values/errors.ts';
import { filesIn, mapFiles } from '../values/file.ts';
import type { Json } from '../values/json.ts';
import type { Attempt, Tool, ToolPlace } from './tool.ts';

type CodeRequest = { language: Language; script: string; inputs: Json };

/** Each file gets a folder of its own, since two may share a name. A name from outside is never a path. */
async function mountFiles({ backend, run }: ToolPlace, inputs: Json): Promise<{ inputs: Json; files: ScriptFile[] }> {
  const paths = new Map<string, string>();
  const files: ScriptFile[] = [];
  let total = 0;
  for (const file of filesIn(inputs)) {
    const { bytes } = await readFile(backend, run, file);
    total += bytes.length;
    if (total > MAX_INPUT_FILE_BYTES)
      throw new StepError('script_too_large', "The script's input files pass 50 MB. Give it fewer at once.");
    const path = `${files.length}/${file.name.replace(/[\\/\p{Cc}]|^\.*$/gu, '_').slice(-120)}`;
    paths.set(file.id, `${INPUT_DIR}/${path}`);
    files.push({ path, bytes });
  }
  return {
    files,
    inputs: mapFiles(inputs, (file) => ({ ...file, path: paths.get(file.id) ?? null })),
  };
}

async function execute(place: ToolPlace, { language, script, inputs }: CodeRequest): Promise<Attempt> {
  const { backend, run, sandbox, trace } = place;
  const timeoutMs = timeLeft(place, SCRIPT_TIMEOUT_MS);
  const result = await sandbox.run({ language, source: script, ...(await mountFiles(place, inputs)), timeoutMs });
  if (result.logs.length > 0) trace.logs = result.logs;
  if ('error' in result) return { outcome: 'failed', error: new StepError(result.error.code, result.error.message) };
  const files = await Promise.all(
    result.files.map(({ path: name, bytes }) => saveFile(backend, run, { name, type: mediaTypeOf(name), bytes })),
  );
  return {
    outcome: 'done',
    result: {
      output: mapFiles(result.output, ({ path: _path, ...file }: Record<string, Json>) => file),
      files,
      ...(result.logs.length > 0 && { logs: result.logs }),
    } satisfies ScriptOutput,
  };
}

export const codeExecution: Tool<CodeRequest> = {
  name: 'code_execution',
  async declare() {
    const declared = declareBuiltIn('code_execution');
    return {
      ...declared,
      description: [declared.description, ...Object.values(SCRIPT_GUIDES), SANDBOX_GUIDE].join(' '),
    };
  },
  prepare: async (_place, args) => ({
    request: { language: 'javascript', inputs: null, ...args } as CodeRequest,
    access: 'read',
    idempotent: true,
    policyName: 'code_execution',
    summary: 'Run a script',
    timeoutMs: SCRIPT_TIMEOUT_MS,
  }),
  ready: async (place, request) => () => execute(place, request),
};
