import type { ReactNode } from 'react';
import { hasStatus } from '../api/client.ts';
import type { Tone } from './badge.tsx';
import { Button } from './button.tsx';

export function Notice({ tone, action, children }: { tone: Tone; action?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className={`notice ${tone}`} role={tone === 'bad' ? 'alert' : 'status'}>
      <div>{children}</div>
      {action}
    </div>
  );
}

export function Failure({ error, retry }: { error: Error | null; retry?: () => unknown }): ReactNode {
  if (!error) return null;
  const signedOut = hasStatus(error, 401);
  const action = signedOut ? (
    <Button onClick={() => location.reload()}>Sign in</Button>
  ) : (
    retry && <Button onClick={() => retry()}>Try again</Button>
  );
  return (
    <Notice tone="bad" action={action}>
      {signedOut ? 'Your session has ended.' : error.message}
    </Notice>
  );
}

export function Empty({
  title,
  action,
  children,
}: {
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className="empty">
      <h2>{title}</h2>
      <div>{children}</div>
      {action}
    </div>
  );
}

export function Loading(): ReactNode {
  return (
    <p className="loading" role="status">
      Loading…
    </p>
  );
}

interface Readable<Data> {
  data: Data | undefined;
  error: Error | null;
  refetch(): unknown;
}

/** What was last read stays in view when reading it again fails. */
export function Loaded<Data>({
  query,
  children,
}: {
  query: Readable<Data>;
  children: (data: Data) => ReactNode;
}): ReactNode {
  const { data, error, refetch } = query;
  return (
    <>
      <Failure error={error} retry={refetch} />
      {data === undefined ? !error && <Loading /> : children(data)}
    </>
  );
}
