import { useMutation, useQueryClient } from '@tanstack/react-query';
import { KeyRound } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { ApiError, request } from '../api/client.js';
import { forgetToken, keepToken, readToken, tokenEvents } from '../api/token.js';

const REFUSALS: Record<number, string> = {
  401: 'The server does not know this token.',
  403: 'This token can only send traces.',
};

/** Asks for a token when the server wants one. Once there is one, a button in the header changes it. */
export function TokenDialog(): ReactNode {
  const queries = useQueryClient();
  const dialog = useRef<HTMLDialogElement>(null);
  const [token, setToken] = useState('');
  const [remember, setRemember] = useState(false);
  useEffect(() => {
    const open = (): void => dialog.current?.showModal();
    tokenEvents.addEventListener('ask', open);
    return () => tokenEvents.removeEventListener('ask', open);
  }, []);
  const signIn = useMutation({
    mutationFn: () => request('revision', {}, token),
    async onSuccess() {
      keepToken(token, remember ? 'device' : 'tab');
      setToken('');
      // A refusal that is still on its way would open the dialog again.
      await queries.cancelQueries();
      dialog.current?.close();
      void queries.invalidateQueries();
    },
  });
  const signOut = (): void => {
    forgetToken();
    location.reload();
  };
  const { error } = signIn;
  const hasToken = readToken() !== null;

  return (
    <>
      {hasToken && (
        <button type="button" className="quiet icon" aria-label="Token" onClick={() => dialog.current?.showModal()}>
          <KeyRound />
        </button>
      )}
      <dialog ref={dialog} aria-label="Enter a token">
        <form
          className="stack"
          onSubmit={(event) => {
            event.preventDefault();
            signIn.mutate();
          }}
        >
          <h2>Enter a token</h2>
          <p className="muted">
            The one in <code>TRACEGRADE_READ_TOKEN</code> shows everything. The one in{' '}
            <code>TRACEGRADE_ADMIN_TOKEN</code> can also decide traces.
          </p>
          <input
            type="password"
            aria-label="Access token"
            placeholder="Token"
            required
            pattern="[!-~]+"
            title="Letters, digits and punctuation"
            value={token}
            onChange={(event) => setToken(event.target.value.trim())}
          />
          <label className="row">
            <input type="checkbox" checked={remember} onChange={(event) => setRemember(event.target.checked)} />
            Remember it on this device
          </label>
          {error && (
            <p role="alert" className="note" data-tone="fail">
              {(error instanceof ApiError && REFUSALS[error.status]) || error.message}
            </p>
          )}
          <div className="row end">
            {hasToken && (
              <>
                <button type="button" className="quiet" onClick={signOut}>
                  Forget the token
                </button>
                <button type="button" onClick={() => dialog.current?.close()}>
                  Cancel
                </button>
              </>
            )}
            <button type="submit" className="primary" disabled={signIn.isPending}>
              Continue
            </button>
          </div>
        </form>
      </dialog>
    </>
  );
}
