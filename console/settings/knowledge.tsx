import { Upload } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link, useLocation, useSearchParams } from 'wouter';
import type { BaseView } from '../../shared/api/routes/knowledge.ts';
import { api, path, withQuery } from '../api/client.ts';
import { useMay } from '../api/me.ts';
import { usePages } from '../api/queries.ts';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { Field } from '../ui/field.tsx';
import { Empty, Notice } from '../ui/states.tsx';
import { type Column, PagedTable } from '../ui/table.tsx';
import { Documents, Search } from './knowledge-base.tsx';
import { SectionHead } from './section.tsx';

const hrefOf = (base?: string): string => withQuery('/settings/knowledge', { base });

const COLUMNS: Column<BaseView>[] = [
  { title: 'Base', cell: ({ name }) => <Link href={hrefOf(name)}>{name}</Link> },
  {
    title: 'Searched by',
    cell: ({ embeddingModel, incomplete }) => (
      <>
        {embeddingModel ? `Keyword and meaning (${embeddingModel})` : 'Keyword'}{' '}
        {incomplete.length > 0 && <Badge tone="warn">Incomplete</Badge>}
      </>
    ),
  },
  { title: 'Documents', className: 'right', cell: ({ documents }) => documents.toLocaleString() },
];

/** API Gateway would spoil text that is not UTF-8. The name gives the type. */
const AS_BYTES = { headers: { 'content-type': 'application/octet-stream' } };

/** One that is refused does not hold up the rest. */
async function uploadAll(base: string, files: File[]): Promise<void> {
  const refusals: string[] = [];
  for (const file of files) {
    await api('PUT', path`/v1/knowledge/${base}/documents/${file.name}`, file, AS_BYTES).catch((error: Error) =>
      refusals.push(`${file.name}: ${error.message}`),
    );
  }
  const added = files.length - refusals.length;
  if (refusals.length > 0) throw new Error([`${added} of ${files.length} uploaded.`, ...refusals].join('\n'));
}

function UploadDialog({ base, onClose }: { base: string; onClose(): void }): ReactNode {
  const [, navigate] = useLocation();
  async function submit(fields: FormData): Promise<void> {
    const into = String(fields.get('base')).trim();
    await uploadAll(into, fields.getAll('files') as File[]);
    if (into !== base) navigate(hrefOf(into));
  }
  return (
    <FormDialog title="Upload documents" verb="Upload" submit={submit} onClose={onClose}>
      <Field label="Base" hint="A new name makes a new base.">
        {(control) => <input {...control} name="base" defaultValue={base} autoCapitalize="off" required />}
      </Field>
      <Field label="Files" hint="Each replaces an earlier upload of the same name.">
        {(control) => <input {...control} name="files" type="file" multiple required />}
      </Field>
    </FormDialog>
  );
}

export function Knowledge(): ReactNode {
  const base = useSearchParams()[0].get('base') ?? '';
  const bases = usePages<BaseView>('/v1/knowledge');
  const [uploading, setUploading] = useState(false);
  const about = base ? (
    <>
      <Link href={hrefOf()}>All bases</Link> / <strong>{base}</strong>
    </>
  ) : (
    "The documents that agents search and cite. They come from the project's knowledge/ folder, or are uploaded."
  );
  return (
    <>
      <SectionHead about={about}>
        {useMay('builder') && (
          <Button look="primary" icon={Upload} onClick={() => setUploading(true)}>
            Upload documents
          </Button>
        )}
      </SectionHead>
      {base ? (
        <div key={base} className="stack">
          {bases.data
            ?.find(({ name }) => name === base)
            ?.incomplete.map((cause) => (
              <Notice key={cause} tone="warn">
                {cause}
              </Notice>
            ))}
          <Search base={base}>
            <Documents base={base} />
          </Search>
        </div>
      ) : (
        <PagedTable
          label="Knowledge bases"
          pages={bases}
          columns={COLUMNS}
          keyOf={({ name }) => name}
          empty={<Empty title="No knowledge bases yet" />}
        />
      )}
      {uploading && <UploadDialog base={base} onClose={() => setUploading(false)} />}
    </>
  );
}
