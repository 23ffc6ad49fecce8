import { useEffect } from 'react';

const QUESTION = 'This agent has changes that are not saved. Leave, and lose them?';

/** Asks before the tab closes, a link is followed, or the browser goes back. */
export function useLeaveGuard(unsaved: boolean): void {
  useEffect(() => {
    if (!unsaved) return;
    const { href, pathname } = location;
    const guard = new AbortController();
    const first = { signal: guard.signal, capture: true };

    function onClick(event: MouseEvent): void {
      const link = event.target instanceof Element ? event.target.closest('a') : null;
      if (!link || link.target || link.pathname === pathname || event.ctrlKey || event.metaKey) return;
      if (confirm(QUESTION)) return;
      event.preventDefault();
      event.stopPropagation();
    }
    function onBack(event: PopStateEvent): void {
      if (location.pathname === pathname || confirm(QUESTION)) return;
      event.stopImmediatePropagation();
      history.pushState(null, '', href);
    }

    addEventListener('beforeunload', (event) => event.preventDefault(), first);
    addEventListener('click', onClick, first);
    addEventListener('popstate', onBack, first);
    return () => guard.abort();
  }, [unsaved]);
}
