import { useEffect } from 'react';

/** The parts of the page that have work to lose. */
const guards = new Set<{ href: string; pathname: string; question: string }>();

function staysFor(pathname: string): boolean {
  const [guard] = guards;
  return guard !== undefined && pathname !== guard.pathname && !confirm(guard.question);
}

function onClick(event: MouseEvent): void {
  const link = event.target instanceof Element ? event.target.closest('a') : null;
  if (!link || link.target || event.ctrlKey || event.metaKey || !staysFor(link.pathname)) return;
  event.preventDefault();
  event.stopPropagation();
}

function onBack(event: PopStateEvent): void {
  if (!staysFor(location.pathname)) return;
  event.stopImmediatePropagation();
  history.pushState(null, '', [...guards][0]?.href);
}

/** Call it before the router listens, or the page is gone before it can ask. */
export function watchLeaving(): void {
  addEventListener('click', onClick, { capture: true });
  addEventListener('popstate', onBack);
}

/** While there is a question, it is asked before the tab closes, a link is followed, or the browser goes back. */
export function useLeaveGuard(question: string | undefined): void {
  useEffect(() => {
    if (question === undefined) return;
    const hold = (event: Event): void => event.preventDefault();
    const guard = { href: location.href, pathname: location.pathname, question };
    guards.add(guard);
    addEventListener('beforeunload', hold);
    return () => {
      guards.delete(guard);
      removeEventListener('beforeunload', hold);
    };
  }, [question]);
}
