interface KeyTimes {
  revokedAt: string | null;
  expiresAt: string | null;
}

/** Of an API key as it is listed, by the reader's clock. */
export function keyStatus({ revokedAt, expiresAt }: KeyTimes): 'Revoked' | 'Expired' | 'Active' {
  if (revokedAt) return 'Revoked';
  return expiresAt && Date.parse(expiresAt) <= Date.now() ? 'Expired' : 'Active';
}
