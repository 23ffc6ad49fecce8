import type { ReactNode } from 'react';
import { Link } from 'wouter';

interface PageProps {
  title: string;
  /** The page above it. */
  up?: { label: string; href: string };
  /** Follows the title, such as a status. */
  beside?: ReactNode;
  actions?: ReactNode;
  /** It takes the whole window, as a column in which a child may grow. */
  full?: boolean;
  children: ReactNode;
}

export function Page({ title, up, beside, actions, full, children }: PageProps): ReactNode {
  return (
    <div className={full ? 'page full' : 'page'}>
      <title>{`${title} · Stepwell`}</title>
      <header>
        {up && (
          <span className="crumb">
            <Link href={up.href}>{up.label}</Link>
          </span>
        )}
        <h1>{title}</h1>
        {beside}
        {actions && <div className="row end">{actions}</div>}
      </header>
      {children}
    </div>
  );
}
