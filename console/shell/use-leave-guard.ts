import { useEffect } from 'react';

/** The page that has work to lose. */
let guarded: { href: string; pathname: string; question: string } | undefined;

const staysFor = (pathname: string): boolean =>
  guarded !== undefined && pathname !== guarded.pathname && !confirm(guarded.question);

function onClick(event: MouseEvent): void {
  const link = event.target instanceof Element ? event.target.closest('a') : null;
  if (!link || link.target || event.ctrlKey || event.metaKey || !staysFor(link.pathname)) return;
  event.preventDefault();
  event.stopPropagation();
}

function onBack(event: PopStateEvent): void {
  if (!staysFor(location.pathname)) return;
  event.stopImmediatePropagation();
  history.pushState(null, '', guarded?.href);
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
    guarded = { href: location.href, pathname: location.pathname, question };
    addEventListener('beforeunload', hold);
    return () => {
      guarded = undefined;
      removeEventListener('beforeunload', hold);
    };
  }, [question]);
}
