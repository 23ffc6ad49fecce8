import {
  autocompletion,
  type Completion,
  type CompletionSource,
  closeBrackets,
  closeBracketsKeymap,
} from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { bracketMatching, indentOnInput, indentUnit } from '@codemirror/language';
import { Compartment, EditorState, type Extension, Transaction } from '@codemirror/state';
import { EditorView, keymap, lineNumbers, placeholder, tooltips } from '@codemirror/view';
import { type ReactNode, useEffect, useLayoutEffect, useRef } from 'react';
import type { CodeEditorProps, Suggestion } from './code-editor.tsx';
import { codeLook } from './code-look.ts';

const LANGUAGES: Record<CodeEditorProps['language'], () => Promise<Extension>> = {
  javascript: async () => (await import('@codemirror/lang-javascript')).javascript(),
  python: async () => [(await import('@codemirror/lang-python')).python(), indentUnit.of('    ')],
  yaml: async () => (await import('@codemirror/lang-yaml')).yaml(),
  text: async () => [],
};

const grammar = new Compartment();
const manner = new Compartment();

const completionOf = ({ label, detail, apply = label, closing = '' }: Suggestion): Completion => ({
  label,
  detail,
  apply: (view, _completion, from, to) =>
    view.dispatch({
      changes: { from, to, insert: apply + closing },
      selection: { anchor: from + apply.length },
      userEvent: 'input.complete',
    }),
});

/** Left to itself, Chromium carries the colour of replaced text over in a style attribute, which the policy refuses. */
const typeOverSelection = EditorView.domEventHandlers({
  beforeinput({ inputType, data, isComposing }, view) {
    const range = getSelection()?.getRangeAt(0);
    if (inputType !== 'insertText' || !data || isComposing || !range || range.collapsed) return false;
    const { state } = view;
    // The editor may not have heard of the selection yet.
    const { from, to } = state.selection.main.empty
      ? {
          from: view.posAtDOM(range.startContainer, range.startOffset),
          to: view.posAtDOM(range.endContainer, range.endOffset),
        }
      : state.selection.main;
    if (state.readOnly) return true;
    const insert = (): Transaction => {
      const changes = state.changes({ from, to, insert: data });
      return state.update({
        changes,
        selection: { anchor: changes.mapPos(to, 1) },
        userEvent: 'input.type',
        scrollIntoView: true,
      });
    };
    if (!state.facet(EditorView.inputHandler).some((handle) => handle(view, from, to, data, insert))) {
      view.dispatch(insert());
    }
    return true;
  },
});

function fixedExtensions(latest: () => CodeEditorProps): Extension {
  const suggest: CompletionSource = ({ state, pos }) => {
    const found = latest().completions?.(state.sliceDoc(0, pos), state.sliceDoc(pos));
    return found ? { from: found.from, options: found.options.map(completionOf) } : null;
  };
  const languageData = [{ autocomplete: suggest }];
  return [
    EditorView.cspNonce.of(document.querySelector<HTMLMetaElement>('meta[property="csp-nonce"]')?.nonce ?? ''),
    codeLook,
    history(),
    typeOverSelection,
    autocompletion({ icons: false }),
    tooltips({ position: 'fixed' }),
    EditorState.languageData.of(() => languageData),
    // A stray line break would turn a reference into text.
    keymap.of([{ key: 'Enter', run: () => latest().size === 'line' && latest().language === 'text' }]),
    keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap]),
    EditorView.lineWrapping,
    EditorView.updateListener.of(({ transactions, state }) => {
      const typed = transactions.some((each) => each.docChanged && !each.annotation(Transaction.remote));
      if (typed) latest().onChange?.(state.doc.toString());
    }),
  ];
}

function mannerOf(props: CodeEditorProps): Extension {
  const given = (['id', 'aria-describedby', 'aria-invalid', 'aria-required'] as const).filter((name) => props[name]);
  const attributes = Object.fromEntries(given.map((name) => [name, String(props[name])]));
  return [
    EditorView.contentAttributes.of({ ...attributes, 'aria-label': props.label, tabindex: '0' }),
    EditorState.readOnly.of(props.readOnly ?? false),
    props.placeholder ? placeholder(props.placeholder) : [],
    props.size === 'block' || props.size === 'full'
      ? [lineNumbers(), bracketMatching(), closeBrackets(), indentOnInput()]
      : [],
  ];
}

/** Replaces only what differs, so that the caret and the scroll position stay. */
function show(view: EditorView, value: string): void {
  const [old, text] = [view.state.doc.toString(), value.replace(/\r\n?/g, '\n')];
  if (old === text) return;
  const most = Math.min(old.length, text.length);
  let head = 0;
  while (head < most && old[head] === text[head]) head++;
  let tail = 0;
  while (tail < most - head && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  view.dispatch({
    changes: { from: head, to: old.length - tail, insert: text.slice(head, text.length - tail) },
    annotations: [Transaction.remote.of(true), Transaction.addToHistory.of(false)],
  });
}

export function CodeView(props: CodeEditorProps): ReactNode {
  const { value, language, label, readOnly, size, id, placeholder: hint } = props;
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const latest = useRef(props);
  useLayoutEffect(() => {
    latest.current = props;
  });

  useLayoutEffect(() => {
    const extensions = [fixedExtensions(() => latest.current), grammar.of([]), manner.of([])];
    const editor = new EditorView({ parent: parent.current as HTMLElement, doc: latest.current.value, extensions });
    view.current = editor;
    return () => editor.destroy();
  }, []);

  useLayoutEffect(() => show(view.current as EditorView, value), [value]);

  const aria = [props['aria-describedby'], props['aria-invalid'], props['aria-required']].join();
  useLayoutEffect(() => {
    view.current?.dispatch({ effects: manner.reconfigure(mannerOf(latest.current)) });
  }, [label, readOnly, size, id, hint, aria]);

  useEffect(() => {
    let wanted = true;
    void LANGUAGES[language]().then((loaded) => {
      if (wanted) view.current?.dispatch({ effects: grammar.reconfigure(loaded) });
    });
    return () => {
      wanted = false;
    };
  }, [language]);

  return <div ref={parent} />;
}
