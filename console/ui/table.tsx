import type { ReactNode } from 'react';
import type { Pages } from '../api/queries.ts';
import { Button } from './button.tsx';
import { Loaded } from './states.tsx';

export interface Column<Row> {
  title: string;
  cell(row: Row): ReactNode;
  /** `right` aligns numbers and actions, and `roomy` is left out on a phone. */
  className?: 'right' | 'roomy' | 'right roomy';
  /** The title is for screen readers alone. */
  untitled?: boolean;
}

interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
  keyOf(row: Row): string;
}

export function Table<Row>({ label, columns, rows, keyOf }: TableProps<Row>): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section className="table" aria-label={label} tabIndex={0}>
      <table>
        <thead>
          <tr>
            {columns.map(({ title, className, untitled }) => (
              <th key={title} className={className}>
                {untitled ? <span className="unseen">{title}</span> : title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)}>
              {columns.map(({ title, className, cell }) => (
                <td key={title} className={className}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

export function MoreButton<Item>({ pages }: { pages: Pages<Item> }): ReactNode {
  if (!pages.hasNextPage) return null;
  return (
    <Button disabled={pages.isFetchingNextPage} onClick={() => pages.fetchNextPage()}>
      Show more
    </Button>
  );
}

/** A filtered page may be empty and still have more after it. */
export function PagedTable<Row>({
  pages,
  empty,
  ...table
}: Omit<TableProps<Row>, 'rows'> & { pages: Pages<Row>; empty: ReactNode }): ReactNode {
  return (
    <Loaded query={pages}>
      {(rows) => (
        <>
          {rows.length > 0 && <Table rows={rows} {...table} />}
          {rows.length === 0 &&
            (pages.hasNextPage ? <p className="soft">None so far. There are more to look through.</p> : empty)}
          <MoreButton pages={pages} />
        </>
      )}
    </Loaded>
  );
}
