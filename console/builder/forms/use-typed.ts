import { useState } from 'react';
import { type Json, jsonEquals } from '../../../shared/values/json.ts';

export type Reading = { value: Json | undefined; problem?: undefined } | { problem: string };

export interface Notation {
  show(value: Json | undefined): string;
  read(text: string): Reading;
}

interface Typing {
  text: string;
  problem?: string;
  /** The value when it was last looked at, and those sent since that have not come back. */
  seen: Json | undefined;
  sent: (Json | undefined)[];
}

/** Text as it is typed. It gives way only to a value that it did not send itself, as after an undo. */
export function useTyped(
  value: Json | undefined,
  { show, read }: Notation,
  send: (value: Json | undefined) => void,
): { text: string; problem?: string; type(text: string): void } {
  const fresh = (): Typing => ({ text: show(value), seen: value, sent: [] });
  const [typing, setTyping] = useState(fresh);
  if (!jsonEquals(value, typing.seen)) {
    const echo = typing.sent.findIndex((sent) => jsonEquals(sent, value));
    setTyping(echo === -1 ? fresh() : { ...typing, seen: value, sent: typing.sent.slice(echo + 1) });
  }

  function type(text: string): void {
    const reading = read(text);
    const last = typing.sent.length > 0 ? typing.sent.at(-1) : value;
    const news = reading.problem === undefined && !jsonEquals(reading.value, last) ? [reading.value] : [];
    setTyping((now) => ({ ...now, text, problem: reading.problem, sent: [...now.sent, ...news] }));
    for (const each of news) send(each);
  }
  return { text: typing.text, problem: typing.problem, type };
}
