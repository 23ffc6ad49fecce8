import { isWhole, markLongNumbers } from '../long-numbers.ts';

export type Visitor = (this: unknown, key: string, value: unknown) => unknown;
export type Mark = (value: bigint | LongDecimal) => string;

const { parse, stringify } = JSON;

/** A decimal with more digits than a double holds. It computes as the nearest double, and prints as it came. */
export class LongDecimal extends Number {
  readonly #digits: string;

  constructor(digits: string) {
    super(digits);
    this.#digits = digits;
  }

  override toString(radix?: number): string {
    return radix === undefined ? this.#digits : super.toString(radix);
  }
}

/** `JSON` that keeps every digit. Long numbers pass through the native functions as strings that start with a nonce. */
export class LosslessJson {
  readonly #nonce: string;

  constructor(nonce: string) {
    this.#nonce = nonce;
  }

  parse(source: unknown, reviver?: Visitor): unknown {
    const text = String(source);
    const plain = parse(text);
    const marked = markLongNumbers(text, this.#nonce);
    if (typeof reviver === 'function') return this.#revive(marked, reviver);
    return marked === text ? plain : this.#revive(marked);
  }

  parseMarked(text: string, hasMarks: boolean): unknown {
    return hasMarks ? this.#revive(text) : parse(text);
  }

  stringify(root: unknown, replacer?: Visitor | string[] | null, indent?: string | number): string | undefined {
    const replace = typeof replacer === 'function' ? replacer : undefined;
    return this.#write((mark) => {
      function marking(this: unknown, key: string, found: unknown): unknown {
        const value = replace ? replace.call(this, key, found) : found;
        return typeof value === 'bigint' || (typeof value === 'object' && value instanceof LongDecimal)
          ? mark(value)
          : value;
      }
      const text: string | undefined = stringify(root, marking, indent);
      return text !== undefined && Array.isArray(replacer) ? stringify(parse(text), replacer, indent) : text;
    });
  }

  /** For a replacer that marks the long numbers itself, and so saves a call for each value. */
  stringifyWith(root: unknown, replacerFor: (mark: Mark) => Visitor): string | undefined {
    return this.#write((mark) => stringify(root, replacerFor(mark)));
  }

  #write(marked: (mark: Mark) => string | undefined): string | undefined {
    let hasMarks = false;
    const text = marked((value) => {
      hasMarks = true;
      return this.#nonce + value.toString();
    });
    return hasMarks && text !== undefined ? this.#unmark(text) : text;
  }

  #unmark(text: string): string {
    const parts = text.split(`"${this.#nonce}`);
    return parts.map((part, index) => (index === 0 ? part : part.replace('"', ''))).join('');
  }

  #revive(text: string, reviver?: Visitor): unknown {
    const nonce = this.#nonce;
    return parse(text, function (this: unknown, key, found: unknown) {
      const value =
        typeof found === 'string' && found.startsWith(nonce) ? longNumber(found.slice(nonce.length)) : found;
      return reviver ? reviver.call(this, key, value) : value;
    });
  }
}

function longNumber(digits: string): bigint | LongDecimal {
  return isWhole(digits) ? BigInt(digits) : new LongDecimal(digits);
}
