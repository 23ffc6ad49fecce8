import { Download, Paperclip } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { type FileReference, filesIn } from '../../shared/values/file.ts';
import { type Json, MAX_VALUE_BYTES } from '../../shared/values/json.ts';
import { downloadUrl, path } from '../api/client.ts';
import { useRead } from '../api/queries.ts';
import { Button } from '../ui/button.tsx';
import { Data } from '../ui/data.tsx';
import { formatBytes } from '../ui/format.tsx';
import { Loaded } from '../ui/states.tsx';
import { useViewing } from './viewing.ts';

/** A larger value is fetched only when it is asked for. */
export const INLINE_BYTES = 64 * 1024;
const MAX_FILES_BESIDE = 20;

export function Part({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <div className="part">
      <p className="part-title">{title}</p>
      {children}
    </div>
  );
}

export function Files({ files }: { files: FileReference[] }): ReactNode {
  const { route } = useViewing();
  if (files.length === 0) return null;
  return (
    <div className="row">
      {files.map(({ id, name, size }) => (
        <a key={id} className="button file" href={downloadUrl(route + path`/files/${id}`)} download>
          <Paperclip aria-hidden />
          <span className="clip">{name}</span> <span className="soft">{formatBytes(size)}</span>
        </a>
      ))}
    </div>
  );
}

/** With the first of the files that it holds. The run lists them all. */
export function Value({ label, value }: { label: string; value: Json }): ReactNode {
  const files = useMemo(() => filesIn(value).slice(0, MAX_FILES_BESIDE), [value]);
  return (
    <Part title={label}>
      <Data label={label} value={value} />
      <Files files={files} />
    </Part>
  );
}

interface FetchedProps<Whole> {
  label: string;
  route: string;
  bytes: number | undefined;
  children(value: Whole): ReactNode;
}

export function Fetched<Whole>({ label, route, bytes = 0, children }: FetchedProps<Whole>): ReactNode {
  const [asked, setAsked] = useState(false);
  const enabled = asked || bytes <= INLINE_BYTES;
  const query = useRead<Whole>(route, { enabled });
  if (enabled) return <Loaded query={query}>{children}</Loaded>;
  return (
    <Part title={label}>
      <div className="row">
        {bytes <= MAX_VALUE_BYTES && <Button onClick={() => setAsked(true)}>Show all {formatBytes(bytes)}</Button>}
        <a className="button" href={downloadUrl(route)} download={`${label.toLowerCase()}.json`}>
          <Download aria-hidden />
          Download {bytes > MAX_VALUE_BYTES && formatBytes(bytes)}
        </a>
      </div>
    </Part>
  );
}
