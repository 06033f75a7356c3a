import { ChartColumn, Database, Inbox, ListTree, ShieldCheck, TriangleAlert } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import { Link, NavLink, Outlet, ScrollRestoration, useRouteError } from 'react-router';
import { Empty } from '../ui/states.js';
import { Live } from './live.js';
import logo from './logo.svg';
import { ThemeButton } from './theme.js';
import { TokenDialog } from './token-dialog.js';

const PAGES = [
  ['/', 'Overview', ChartColumn],
  ['/traces', 'Traces', ListTree],
  ['/review', 'Review', Inbox],
  ['/rules', 'Rules', ShieldCheck],
  ['/query', 'Query', Database],
] as const;

export function Shell(): ReactNode {
  const main = useRef<HTMLElement>(null);
  return (
    <>
      <header className="top">
        <button type="button" className="skip" onClick={() => main.current?.focus()}>
          Skip to the content
        </button>
        <Link to="/" className="brand">
          <img src={logo} alt="" width={24} height={24} />
          tracegrade
        </Link>
        <nav aria-label="Pages">
          {PAGES.map(([path, name, Icon]) => (
            <NavLink key={path} to={path} end={path === '/'}>
              <Icon />
              {name}
            </NavLink>
          ))}
        </nav>
        <div className="row">
          <Live />
          <TokenDialog />
          <ThemeButton />
        </div>
      </header>
      <main ref={main} tabIndex={-1}>
        <Outlet />
      </main>
      <ScrollRestoration />
    </>
  );
}

/** Most often the server was upgraded, and the files that this tab asks for are gone. */
export function Crashed(): ReactNode {
  const error = useRouteError();
  return (
    <Empty icon={TriangleAlert} title="This page could not be shown">
      <p>{error instanceof Error ? error.message : 'An unknown error stopped it.'}</p>
      <button type="button" onClick={() => location.reload()}>
        Reload
      </button>
    </Empty>
  );
}
