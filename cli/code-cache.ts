import type { Script } from 'node:vm';

// Importing a built-in module would load all that it otherwise loads on demand.
const { closeSync, fstatSync, mkdirSync, openSync, readFileSync, renameSync, rmSync, writeFileSync } =
  process.getBuiltinModule('node:fs');
const { dirname } = process.getBuiltinModule('node:path');
const { crc32 } = process.getBuiltinModule('node:zlib');

/** The file's first line. The scripts' bytecode follows, in this order. */
interface Contents {
  build: string;
  /** Of the bytecode, since V8 dies on any that is damaged. */
  checksum: number;
  sizes: [name: string, bytes: number][];
}

const WRITABLE_BY_OTHERS = 0o022;

/** V8 runs bytecode unchecked, so it is taken only from a file that no other user can have written. */
function readOwn(file: string): Buffer | undefined {
  const descriptor = openSync(file, 'r');
  try {
    const { uid, mode } = fstatSync(descriptor);
    // Windows has neither owners nor modes of this kind.
    const isOwn = !process.geteuid || (uid === process.geteuid() && (mode & WRITABLE_BY_OTHERS) === 0);
    return isOwn ? readFileSync(descriptor) : undefined;
  } finally {
    closeSync(descriptor);
  }
}

/** Bytecode by script name. It is empty if the file is missing, damaged or from another build. */
export function readCodeCache(file: string, build: string): Map<string, Buffer> {
  try {
    const bytes = readOwn(file);
    if (!bytes) return new Map();
    let end = bytes.indexOf('\n') + 1;
    const contents: Contents = JSON.parse(bytes.toString('utf8', 0, end));
    if (contents.build !== build || contents.checksum !== crc32(bytes.subarray(end))) return new Map();
    const code = new Map<string, Buffer>();
    for (const [name, size] of contents.sizes) {
      code.set(name, bytes.subarray(end, end + size));
      end += size;
    }
    return code;
  } catch {
    return new Map();
  }
}

/** A script's bytecode includes the functions that have run so far. Where nothing may be written, nothing is kept. */
export function writeCodeCache(file: string, build: string, scripts: Map<string, Script | Buffer>): void {
  const draft = `${file}.${process.pid}.tmp`;
  let descriptor: number | undefined;
  try {
    mkdirSync(dirname(file), { recursive: true });
    descriptor = openSync(draft, 'wx', 0o600);
    const code = [...scripts].map(
      ([name, each]) => [name, Buffer.isBuffer(each) ? each : each.createCachedData()] as const,
    );
    const bytecode = Buffer.concat(code.map(([, bytes]) => bytes));
    const sizes = code.map(([name, bytes]): [string, number] => [name, bytes.length]);
    const contents: Contents = { build, checksum: crc32(bytecode), sizes };
    writeFileSync(descriptor, Buffer.concat([Buffer.from(`${JSON.stringify(contents)}\n`), bytecode]), { flush: true });
    closeSync(descriptor);
    renameSync(draft, file);
  } catch {
    if (descriptor !== undefined) rmSync(draft, { force: true });
  }
}
