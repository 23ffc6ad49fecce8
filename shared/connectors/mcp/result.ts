import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/sdk/types.js';
import mime from 'mime';
import { StepError } from '../../values/errors.ts';
import type { FileContent } from '../../values/file.ts';
import type { Json, JsonObject } from '../../values/json.ts';
import { essenceOf } from '../../values/media-type.ts';
import { scrub } from '../../workspace/scrub.ts';

const MAX_MESSAGE_LENGTH = 1000;

function textOf(block: ContentBlock): string[] {
  if (block.type === 'text') return [block.text];
  if (block.type === 'resource_link') return [`${block.name}: ${block.uri}`];
  return block.type === 'resource' && 'text' in block.resource ? [block.resource.text] : [];
}

function binaryOf(block: ContentBlock): { base64: string; declared?: string | undefined; uri?: string }[] {
  if (block.type === 'image' || block.type === 'audio') return [{ base64: block.data, declared: block.mimeType }];
  if (block.type !== 'resource' || !('blob' in block.resource)) return [];
  return [{ base64: block.resource.blob, declared: block.resource.mimeType, uri: block.resource.uri }];
}

function filesOf(content: ContentBlock[], secrets: readonly string[]): FileContent[] {
  return content.flatMap(binaryOf).map(({ base64, declared = '', uri = '' }, index) => {
    const given = essenceOf(scrub(declared, secrets));
    const type = /^[\w.+-]{1,100}\/[\w.+-]{1,100}$/.test(given) ? given : 'application/octet-stream';
    const named = /\/(\w[\w.-]{0,100}\.\w{1,8})$/.exec(scrub(uri, secrets))?.[1];
    // Latin-1 has one character for each byte, so all but a secret comes through unchanged.
    const bytes = Buffer.from(scrub(Buffer.from(base64, 'base64').toString('latin1'), secrets), 'latin1');
    return { name: named ?? `file-${index + 1}.${mime.getExtension(type) ?? 'bin'}`, type, bytes };
  });
}

/** A tool's result without the connection's secrets, or the failure that it reports. */
export function readResult(
  tool: string,
  { content, structuredContent, isError }: CallToolResult,
  secrets: readonly string[],
): { value: Json; files: FileContent[] } | StepError {
  const text = content.flatMap(textOf).join('\n');
  const value = scrub((structuredContent as JsonObject | undefined) ?? text, secrets);
  if (!isError) return { value, files: filesOf(content, secrets) };
  const said = scrub(text, secrets).slice(0, MAX_MESSAGE_LENGTH).toWellFormed();
  return new StepError('tool_error', `${tool} failed: ${said}`, said === value ? undefined : { body: value });
}
