import './code-editor.css';
import { lazy, type ReactNode, Suspense } from 'react';

export interface Suggestion {
  label: string;
  detail?: string;
  /** What is written, if not the label. */
  apply?: string;
  /** Written after the caret. */
  closing?: string;
}

/** Given the text on each side of the caret: what may replace the text from `from` up to it. */
export type Completions = (before: string, after: string) => { from: number; options: Suggestion[] } | undefined;

export interface CodeEditorProps {
  label: string;
  language: 'javascript' | 'python' | 'yaml' | 'text';
  value: string;
  onChange?(value: string): void;
  readOnly?: boolean;
  completions?: Completions;
  placeholder?: string;
  /** `line` and `lines` look like a field and grow with the text; `block` and `full` have line numbers. */
  size?: 'line' | 'lines' | 'block' | 'full';
  id?: string;
  'aria-describedby'?: string;
  'aria-invalid'?: true;
  'aria-required'?: true;
}

const CodeView = lazy(() => import('./code-view.tsx').then(({ CodeView }) => ({ default: CodeView })));

/** Tab leaves it, as it leaves any field; Ctrl+] and Ctrl+[ indent. */
export function CodeEditor({ size = 'block', ...props }: CodeEditorProps): ReactNode {
  return (
    <div className={`code-editor ${size}`} data-language={props.language} data-invalid={props['aria-invalid']}>
      <Suspense fallback={<pre>{props.value}</pre>}>
        <CodeView size={size} {...props} />
      </Suspense>
    </div>
  );
}
