const SECONDS = /^\d+(\.\d+)?$/;

/** The wait that a `Retry-After` header asks for. It holds a date or seconds, which some services write as `2.0`. */
export function retryAfterMs(header: string | null | undefined, now: number): number | undefined {
  const text = header?.trim() ?? '';
  if (SECONDS.test(text)) return Math.ceil(Number(text) * 1000);
  // JavaScript finds a date in nearly any number, and an HTTP date names its month.
  const instant = /[a-z]{3}/i.test(text) ? Date.parse(text) : Number.NaN;
  return Number.isNaN(instant) ? undefined : Math.max(instant - now, 0);
}
