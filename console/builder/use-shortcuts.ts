import { useEffect, useEffectEvent } from 'react';
import { flushSync } from 'react-dom';

/** The field that is being typed in, if any. */
export function typingIn(): Element | undefined {
  const fields = 'textarea, [contenteditable], input:not([type="checkbox"], [type="radio"])';
  return document.activeElement?.matches(fields) ? document.activeElement : undefined;
}

type Shortcuts = Record<'save' | 'undo' | 'redo' | 'search', (() => void) | undefined>;

function shortcutOf({ key, ctrlKey, metaKey, shiftKey, altKey }: KeyboardEvent): keyof Shortcuts | undefined {
  const command = (ctrlKey || metaKey) && !altKey ? key.toLowerCase() : undefined;
  if (command === 's') return 'save';
  // A field has an undo of its own.
  if (typingIn()) return undefined;
  if (command === 'z') return shiftKey ? 'redo' : 'undo';
  if (command === 'y') return 'redo';
  return key === '/' ? 'search' : undefined;
}

/** A name takes effect when its field is left, as a click on Save would leave it. */
function finishTyping(): void {
  const field = typingIn();
  if (!(field instanceof HTMLInputElement)) return;
  flushSync(() => field.blur());
  field.focus();
}

export function useShortcuts(shortcuts: Shortcuts): void {
  // Apart from the listener, so that it sees what `finishTyping` has changed.
  const perform = useEffectEvent((name: keyof Shortcuts) => shortcuts[name]?.());
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const name = shortcutOf(event);
    if (!name || document.querySelector('dialog[open]')) return;
    event.preventDefault();
    if (name === 'save') finishTyping();
    perform(name);
  });
  useEffect(() => {
    addEventListener('keydown', onKeyDown);
    return () => removeEventListener('keydown', onKeyDown);
  }, []);
}
