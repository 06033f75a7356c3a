import type { UseQueryResult } from '@tanstack/react-query';
import { CircleAlert, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { ApiError } from '../api/client.js';
import { askForToken } from '../api/token.js';

export function Empty(props: { icon: LucideIcon; title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="empty">
      <props.icon />
      <h2>{props.title}</h2>
      {props.children}
    </div>
  );
}

export function Problem({ error, retry }: { error: Error; retry?: () => void }): ReactNode {
  const needsToken = error instanceof ApiError && [401, 403].includes(error.status) && /token/.test(error.message);
  const act = needsToken ? askForToken : retry;
  return (
    <div role="alert" className="note" data-tone="fail">
      <CircleAlert />
      <span>{error.message}</span>
      {act && (
        <button type="button" onClick={() => act()}>
          {needsToken ? 'Enter a token' : 'Try again'}
        </button>
      )}
    </div>
  );
}

/** A query's data once it is there. If a refresh fails, the data stays, under the error. */
export function Loaded<T>({ query, children }: { query: UseQueryResult<T>; children(data: T): ReactNode }): ReactNode {
  return (
    <>
      {query.error && <Problem error={query.error} retry={query.refetch} />}
      {query.isPending && <div className="skeleton" role="status" aria-label="Loading" />}
      {query.data !== undefined && (
        <div className="loaded" aria-busy={query.isPlaceholderData}>
          {children(query.data)}
        </div>
      )}
    </>
  );
}
