import { isJsonObject, type Json } from '../values/json.ts';
import { boundedCache } from '../values/memo.ts';

const MARK = '[secret removed]';

/** A shorter secret would match ordinary data, so it is removed only where it is a whole value. */
const SHORTEST_SEARCHED = 8;

/** A pattern has a greatest size, so a longer text is searched for in parts. */
const PARTS = /.{1,1000}/gsu;

const ENTITIES: Record<string, string> = { '&': 'amp', '<': 'lt', '>': 'gt', '"': 'quot', "'": 'apos' };

/** Services that take a key as the user's name leave the password empty, or make it one letter. */
function insideBasic(secret: string): string[] {
  const pair = Buffer.from(/^basic +(\S+)$/i.exec(secret)?.[1] ?? '', 'base64').toString();
  const [, user = '', password = ''] = /^([^:]*):(.*)$/s.exec(pair) ?? [];
  return [pair, password.length > 1 ? password : user];
}

/** Alone, and from each of the three places where it may begin in a longer text, less what it shares with its neighbours. */
function inBase64(text: string): string[] {
  const bytes = Buffer.from(text);
  return (['base64', 'base64url'] as const).flatMap((alphabet) => [
    bytes.toString(alphabet).replace(/=+$/, ''),
    ...[0, 1, 2].map((before) =>
      Buffer.concat([Buffer.alloc(before), bytes])
        .toString(alphabet)
        .slice(Math.ceil((before * 4) / 3), Math.floor(((before + bytes.length) * 4) / 3)),
    ),
  ]);
}

/** A destination may echo a header whole, without its scheme, or encoded. */
function spellings(secret: string): string[] {
  const texts = [secret, secret.replace(/^([A-Za-z]+ +|whsec_)/, ''), ...insideBasic(secret)];
  return texts.flatMap((text) => [text, Buffer.from(text).toString('latin1'), ...inBase64(text)]);
}

const hex = (code: number, digits: number): string => code.toString(16).padStart(digits, '0');
const anyCase = (digits: string): string => digits.replace(/[a-f]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);

/** As it is, or as a URL, JSON or HTML escapes it. Encoders differ in which characters they escape, so each is matched apart. */
function anyEscape(character: string): string {
  const code = character.codePointAt(0) as number;
  const itself = `\\u{${hex(code, 1)}}`;
  const forms = [
    [...Buffer.from(character)].map((byte) => `%(?:25)?${anyCase(hex(byte, 2))}`).join(''),
    character.replace(/[\s\S]/g, (unit) => `\\\\u${anyCase(hex(unit.charCodeAt(0), 4))}`),
    `&#(?:0*${code}|[xX]0*${anyCase(hex(code, 1))});`,
    ENTITIES[character] && `&${ENTITIES[character]};`,
    character === ' ' && '\\+',
    '"/\\'.includes(character) && `\\\\${itself}`,
    code < 32 && JSON.stringify(character).slice(1, -1).replace('\\', '\\\\'),
    itself,
  ];
  return `(?:${forms.filter(Boolean).join('|')})`;
}

const patternsFor = (secrets: readonly string[]): RegExp[] =>
  [...new Set(secrets.flatMap(spellings).flatMap((text) => text.match(PARTS) ?? []))]
    .filter((text) => text.length >= SHORTEST_SEARCHED)
    .sort((a, b) => b.length - a.length)
    .map((text) => new RegExp(text.replace(/[^A-Za-z0-9]/gu, anyEscape), 'gu'));

const knownPatterns = boundedCache<RegExp[]>(100);

/** Removes a connection's own secrets from what came back, and marks the place. */
export function scrub<T extends Json>(value: T, secrets: readonly string[]): T {
  if (secrets.length === 0) return value;
  const patterns = knownPatterns(JSON.stringify(secrets), () => patternsFor(secrets));
  const cleanText = (text: string): string => {
    if (secrets.includes(text)) return MARK;
    return text.length < SHORTEST_SEARCHED ? text : patterns.reduce((rest, each) => rest.replace(each, MARK), text);
  };
  // The mark goes among the bytes, so that they still decode. Latin-1 has one character for each.
  const cleanBytes = (base64: string): string => {
    const bytes = Buffer.from(base64, 'base64').toString('latin1');
    const cleaned = cleanText(bytes);
    return cleanText(cleaned === bytes ? base64 : Buffer.from(cleaned, 'latin1').toString('base64'));
  };
  const cleanMember = (key: string, member: Json): Json =>
    key === 'base64' && typeof member === 'string' ? cleanBytes(member) : clean(member);
  const clean = (part: Json): Json => {
    if (typeof part === 'string') return cleanText(part);
    if (Array.isArray(part)) return part.map(clean);
    if (isJsonObject(part)) {
      return Object.fromEntries(
        Object.entries(part).map(([key, member]) => [cleanText(key), cleanMember(key, member)]),
      );
    }
    const digits = String(part);
    return digits.length >= SHORTEST_SEARCHED && secrets.includes(digits) ? MARK : part;
  };
  return clean(value) as T;
}
