import { type ReactNode, type SyntheticEvent, useState } from 'react';
import type { DocumentView, FoundView } from '../../shared/api/routes/knowledge.ts';
import { api, path, withQuery } from '../api/client.ts';
import { useMay } from '../api/me.ts';
import { usePages, useRead } from '../api/queries.ts';
import { Button } from '../ui/button.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { formatBytes } from '../ui/format.tsx';
import { Empty, Loaded, Notice } from '../ui/states.tsx';
import { type Column, PagedTable } from '../ui/table.tsx';
import { actionColumn } from './section.tsx';

const COLUMNS: Column<DocumentView>[] = [
  {
    title: 'Document',
    cell: ({ name, problem }) => (
      <>
        {name}
        {problem && <p className="fault">{problem}</p>}
      </>
    ),
  },
  { title: 'From', cell: ({ source }) => <span className="whole">{source === 'api' ? 'Upload' : 'Project'}</span> },
  { title: 'Size', className: 'right roomy', cell: ({ size }) => formatBytes(size) },
  { title: 'Passages', className: 'right roomy', cell: ({ passages }) => passages.toLocaleString() },
];

export function Documents({ base }: { base: string }): ReactNode {
  const mayRemove = useMay('builder');
  const [removing, setRemoving] = useState<string>();
  const remove = ({ name, source }: DocumentView): ReactNode =>
    source === 'api' && (
      <Button aria-label={`Remove ${name}`} onClick={() => setRemoving(name)}>
        Remove
      </Button>
    );
  return (
    <>
      <PagedTable
        label="Documents"
        pages={usePages<DocumentView>(path`/v1/knowledge/${base}/documents`)}
        columns={mayRemove ? [...COLUMNS, actionColumn(remove)] : COLUMNS}
        keyOf={({ source, name }) => `${source}/${name}`}
        empty={<Empty title="No documents yet" />}
      />
      {removing && (
        <FormDialog
          title="Remove this document?"
          verb="Remove"
          danger
          submit={() => api('DELETE', path`/v1/knowledge/${base}/documents/${removing}`)}
          onClose={() => setRemoving(undefined)}
        >
          <p className="text">Agents will no longer find {removing}.</p>
        </FormDialog>
      )}
    </>
  );
}

function Found({ base, query }: { base: string; query: string }): ReactNode {
  return (
    <Loaded query={useRead<FoundView>(withQuery(path`/v1/knowledge/${base}/search`, { query }))}>
      {({ passages, incomplete = [] }) => (
        <>
          {incomplete.length > 0 && <Notice tone="warn">{incomplete.join('\n')}</Notice>}
          {passages.length === 0 && <Empty title="Nothing was found">Try other words.</Empty>}
          {passages.map(({ id, document, place, text }) => (
            <article key={id} className="card">
              <h2 className="text">
                {document} <span className="soft">{place}</span>
              </h2>
              <p className="text">{text}</p>
            </article>
          ))}
        </>
      )}
    </Loaded>
  );
}

/** Shows `children` while nothing is searched for. */
export function Search({ base, children }: { base: string; children: ReactNode }): ReactNode {
  const [query, setQuery] = useState('');
  function search(event: SyntheticEvent<HTMLFormElement>): void {
    event.preventDefault();
    setQuery(String(new FormData(event.currentTarget).get('query')).trim());
  }
  return (
    <>
      <form className="row search" onSubmit={search} onReset={() => setQuery('')}>
        <input name="query" aria-label="Words to search for" placeholder="Search as an agent would" maxLength={2000} />
        <Button type="submit">Search</Button>
        {query && (
          <Button type="reset" look="quiet">
            Clear
          </Button>
        )}
      </form>
      {query ? <Found base={base} query={query} /> : children}
    </>
  );
}
