import { FILTERS } from '../../../shared/values/liquid/filters.ts';
import type { Completions, Suggestion } from '../../ui/code-editor.tsx';
import { fieldsBelow, follow, type Roots } from './references.ts';
import type { Schema } from './schema.ts';

/** The expression that the caret is in, from its opening braces. */
function openExpression(before: string): string | undefined {
  const start = Math.max(before.lastIndexOf('{{'), before.lastIndexOf('{%'));
  const expression = before.slice(start);
  return start === -1 || /[}%]\}/.test(expression) || expression.length > 500 ? undefined : expression;
}

const detailOf = ({ title, type }: Schema): string | undefined =>
  [title, type === 'object' ? '' : type].find((word): word is string => typeof word === 'string' && word !== '');

/** Completes references and filters inside `{{ … }}` and `{% … %}`. `roots` is asked only when it is needed. */
export const completeTemplate =
  (roots: () => Roots): Completions =>
  (before, after) => {
    const expression = openExpression(before);
    if (expression === undefined || /["']/.test(expression.replace(/"[^"]*"|'[^']*'/g, ''))) return undefined;
    const filter = /\|\s*(\w*)$/.exec(expression)?.[1];
    if (filter !== undefined) {
      const options = Object.keys(FILTERS).map((label) => ({ label }));
      return { from: before.length - filter.length, options };
    }
    const [, path = '', word = ''] =
      /(?:^\{\{-?\s*|[:,=<>(]\s*|\b(?:if|elsif|unless|case|in|and|or|contains)\s+)((?:[\w-]+(?:\[[^\]]*\])*\.)*)([\w-]*)$/.exec(
        expression,
      ) ?? [undefined, '?'];
    if (path === '?') return undefined;

    const isOpen = expression.startsWith('{{') && !/^[^{\n]*\}\}/.test(after);
    const gap = path === '' && word === '' && !expression.endsWith(' ') ? ' ' : '';
    const fields = Object.entries(fieldsBelow(follow(roots(), path))).filter(([name]) => /^[\w-]+$/.test(name));
    const options = fields.map(
      ([label, schema]): Suggestion => ({
        label,
        detail: detailOf(schema),
        apply: gap + label,
        closing: isOpen ? ' }}' : undefined,
      }),
    );
    return { from: before.length - word.length, options };
  };
