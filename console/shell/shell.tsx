import './shell.css';
import { type ReactNode, Suspense } from 'react';
import { Link, Redirect, Route, Switch, useLocation } from 'wouter';
import type { MeView } from '../../shared/api/views.ts';
import { MeContext } from '../api/me.ts';
import { useRead } from '../api/queries.ts';
import icon from '../icon.svg';
import { Page } from '../ui/page.tsx';
import { Empty, Loaded, Loading } from '../ui/states.tsx';
import { Account } from './account.tsx';
import { Boundary } from './boundary.tsx';
import { PAGES } from './pages.ts';

const LINKS = PAGES.flatMap(({ link }) => link ?? []);

function Navigation(): ReactNode {
  const [location] = useLocation();
  return (
    <nav aria-label="Main">
      {LINKS.map(({ label, href, icon: Icon, Count }) => (
        <Link key={href} href={href} aria-current={location.startsWith(href) ? 'page' : undefined}>
          <Icon aria-hidden />
          <span>{label}</span>
          {Count && <Count />}
        </Link>
      ))}
    </nav>
  );
}

function Pages(): ReactNode {
  return (
    <Switch>
      {PAGES.map(({ path, page: Shown }) => (
        <Route key={path} path={path}>
          <Shown />
        </Route>
      ))}
      <Route path="/">
        <Redirect to="/runs" replace />
      </Route>
      <Route>
        <Page title="Not found">
          <Empty title="There is no such page">Check the address, or choose a page from the menu.</Empty>
        </Page>
      </Route>
    </Switch>
  );
}

export function Shell(): ReactNode {
  const [location] = useLocation();
  return (
    <Loaded query={useRead<MeView>('/v1/me')}>
      {(me) => (
        <MeContext value={me}>
          <div className="shell">
            <a className="skip button" href="#main">
              Skip to the page
            </a>
            <header className="sidebar">
              <p className="brand">
                <img src={icon} alt="Stepwell" width={22} height={22} />
                <span className="clip">{me.organization}</span>
              </p>
              <Navigation />
              <Account />
            </header>
            <main id="main" tabIndex={-1}>
              <Boundary at={location}>
                <Suspense fallback={<Loading />}>
                  <Pages />
                </Suspense>
              </Boundary>
            </main>
          </div>
        </MeContext>
      )}
    </Loaded>
  );
}
