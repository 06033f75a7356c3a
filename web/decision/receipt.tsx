import { useMutation, useQueryClient } from '@tanstack/react-query';
import { X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useHotkeys } from 'react-hotkeys-hook';
import { ApiError, type Params, post } from '../api/client.js';
import type { Decided, Decision, Verdict } from '../api/types.js';
import { tracePath } from '../trace/entry.js';
import { plural } from '../ui/format.js';
import { DECISION_WORDS } from '../ui/marks.js';
import { CaseButton } from './case-button.js';

export interface Ruling {
  decision: Decision;
  category: string;
  note: string;
}

interface Request {
  ruling: Ruling;
  /** As the reviewer saw it. */
  verdict: Verdict;
  /** Decides the trace's whole group. */
  group?: { id: string; asOf: number; filter: Params };
}

type Made = Request & Decided;

export interface Decisions {
  decide(request: Request, onMade?: () => void): void;
  undo(): void;
  dismiss(): void;
  /** The latest that can be undone, until it is dismissed. */
  last?: Made;
  isBusy: boolean;
  error: Error | null;
}

function send({ ruling, verdict, group }: Request): Promise<Decided> {
  if (group) return post(`review/groups/${group.id}`, { ...ruling, asOf: group.asOf, filter: group.filter });
  const seen = verdict.findings.map(({ rule, spanId }) => ({ rule, spanId }));
  return post(tracePath(verdict.traceId, '/review'), { ...ruling, seen });
}

function explain(error: unknown): never {
  if (!(error instanceof ApiError && error.status === 403 && error.message.includes('ADMIN_TOKEN'))) throw error;
  throw new ApiError(403, `Nothing was changed: your token can only read. ${error.message}`);
}

/** Makes decisions, and takes them back in reverse order. */
export function useDecisions(onUndone?: (traceId: string) => void): Decisions {
  const queries = useQueryClient();
  const [made, setMade] = useState<Made[]>([]);
  const last = made.at(-1);
  // The work is not done until the queue has been read again, or a fast hand would decide from the old one.
  const change = useMutation({
    mutationFn: (work: () => Promise<void>) => work().catch(explain),
    onSuccess: () =>
      queries.invalidateQueries({
        predicate: ({ queryKey }) => ['review', 'trace', 'search'].includes(String(queryKey[0])),
      }),
  });
  return {
    decide: (request, onMade) =>
      change.mutate(async () => {
        const decided = await send(request);
        // The server keeps one step back for each trace.
        const others = made.filter(({ verdict }) => verdict.traceId !== request.verdict.traceId);
        setMade([...others, { ...request, ...decided }]);
        onMade?.();
      }),
    undo() {
      if (!last || change.isPending) return;
      change.mutate(async () => {
        await post('review/undo', { receipt: last.receipt });
        setMade(made.slice(0, -1));
        onUndone?.(last.verdict.traceId);
      });
    },
    dismiss: () => setMade([]),
    last,
    isBusy: change.isPending,
    error: change.error,
  };
}

/** Says what was just decided, with the way back and the next step. */
export function Receipt({ decisions: { last, undo, dismiss, isBusy } }: { decisions: Decisions }): ReactNode {
  useHotkeys('u', undo);
  return (
    <div role="status">
      {last && (
        <div className="receipt">
          <span>
            <b>{DECISION_WORDS[last.ruling.decision]}</b> <span className="muted">{plural(last.decided, 'trace')}</span>
          </span>
          {last.ruling.decision === 'agent' && <CaseButton key={last.receipt} traceId={last.verdict.traceId} />}
          <button type="button" disabled={isBusy} onClick={undo}>
            Undo <kbd>U</kbd>
          </button>
          <button type="button" className="quiet icon" aria-label="Dismiss" onClick={dismiss}>
            <X />
          </button>
        </div>
      )}
    </div>
  );
}
