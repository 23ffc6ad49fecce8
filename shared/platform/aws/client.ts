/** The SDK has no timeouts of its own, so a dead connection would hold a function until Lambda stops it. */
export function timeouts(requestTimeout: number): { requestHandler: Record<string, number | boolean> } {
  return { requestHandler: { connectionTimeout: 3000, requestTimeout, throwOnRequestTimeout: true } };
}

export function isNamed(error: unknown, ...names: string[]): boolean {
  return error instanceof Error && names.includes(error.name);
}

/** Gives undefined in place of the named errors. */
export async function ignoring<T>(names: string[], call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (isNamed(error, ...names)) return undefined;
    throw error;
  }
}
