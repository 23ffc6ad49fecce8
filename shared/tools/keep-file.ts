import { saveFile } from '../runs/files.ts';
import type { FileContent, FileReference } from '../values/file.ts';
import type { ToolPlace } from './tool.ts';

export async function keepFile(place: ToolPlace, content: FileContent): Promise<FileReference> {
  return place.holdFile?.(content) ?? saveFile(place.backend, place.run, content);
}
