import type { ReactNode } from 'react';
import { useSearchParams } from 'wouter';
import type { Column } from '../ui/table.tsx';

/** What a section is for, beside its filters or actions. */
export function SectionHead({ about, children }: { about: ReactNode; children?: ReactNode }): ReactNode {
  return (
    <div className="section-head">
      <p>{about}</p>
      {children && <div className="row">{children}</div>}
    </div>
  );
}

export const actionColumn = <Row,>(cell: (row: Row) => ReactNode): Column<Row> => ({
  title: 'Actions',
  untitled: true,
  className: 'right',
  cell,
});

/** A filter that lives in the address, so that it can be shared. Empty is no filter. */
export function useFilter(name: string): [string, (value: string) => void] {
  const [query, setQuery] = useSearchParams();
  function set(value: string): void {
    const next = new URLSearchParams(query);
    if (value) next.set(name, value);
    else next.delete(name);
    setQuery(next, { replace: true });
  }
  return [query.get(name) ?? '', set];
}
