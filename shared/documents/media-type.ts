import mime from 'mime';
import { essenceOf } from '../values/media-type.ts';

const UNKNOWN = 'application/octet-stream';

/** The declared type with its parameters, unless it says nothing; then the type of the name's extension. */
export function mediaTypeOf(name: string, declared = ''): string {
  if (!['', UNKNOWN].includes(essenceOf(declared))) return declared.trim();
  return (name.includes('.') && mime.getType(name)) || UNKNOWN;
}
