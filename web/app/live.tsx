import { useQuery, useQueryClient } from '@tanstack/react-query';
import { type ReactNode, useRef, useState } from 'react';
import { get } from '../api/client.js';

const POLL_MS = 2000;
/** A range such as "the last hour" moves on though nothing arrives. */
const REFRESH_MS = 60_000;
/** Waiting this many times as long as a refresh took keeps an open page under a twentieth of the server's time. */
const BACK_OFF = 20;

/** Polls one cheap value while the page is visible, and refreshes the live queries when that changes. */
export function Live(): ReactNode {
  const queries = useQueryClient();
  const [paused, setPaused] = useState(false);
  const last = useRef<{ revision?: string; at: number }>({ at: 0 });
  const { isError } = useQuery({
    queryKey: ['revision'],
    async queryFn() {
      const { revision } = await get<{ revision: string }>('revision');
      const at = Date.now();
      if (revision !== last.current.revision || at - last.current.at > REFRESH_MS) {
        last.current = { revision, at };
        await queries.invalidateQueries({ predicate: (query) => query.meta?.live === true }, { cancelRefetch: false });
      }
      return { waitMs: Math.min(REFRESH_MS, Math.max(POLL_MS, (Date.now() - at) * BACK_OFF)) };
    },
    enabled: !paused,
    retry: false,
    refetchInterval: ({ state }) => state.data?.waitMs ?? POLL_MS,
  });
  const state = paused ? 'Paused' : isError ? 'Offline' : 'Live';
  return (
    <button
      type="button"
      className="quiet live"
      data-state={state}
      title={paused ? 'Resume live updates' : 'Pause live updates'}
      onClick={() => setPaused(!paused)}
    >
      {state}
    </button>
  );
}
