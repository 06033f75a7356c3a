import { useSearchParams } from 'react-router';
import { type Params, withParams } from '../api/client.js';

export function tracesLink(filter: Params): string {
  return withParams('/traces', filter);
}

/** With a `rule`, `tool`, `toolStatus`, `text` or `step` in `focus`, the trace opens at the first step that fits. */
export function traceLink(traceId: string, focus: Params = {}): string {
  return withParams(`/traces/${encodeURIComponent(traceId)}`, focus);
}

/** State that lives in the address, so that it can be shared, reloaded and gone back to. */
export function useUrlState<Name extends string>(
  names: readonly Name[],
): [Partial<Record<Name, string>>, (changes: Partial<Record<Name, string | undefined>>) => void] {
  const [search, setSearch] = useSearchParams();
  const state = Object.fromEntries(names.flatMap((name) => (search.has(name) ? [[name, search.get(name)]] : [])));
  const change = (changes: Params): void => {
    // The address itself, since two changes can come before the next render.
    const next = new URLSearchParams(location.search);
    for (const [name, value] of Object.entries(changes)) {
      if (value === undefined) next.delete(name);
      else next.set(name, String(value));
    }
    setSearch(next, { preventScrollReset: true });
  };
  return [state as Partial<Record<Name, string>>, change];
}
