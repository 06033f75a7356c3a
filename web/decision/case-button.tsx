import { useMutation } from '@tanstack/react-query';
import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { useHotkeys } from 'react-hotkeys-hook';
import { download } from '../api/client.js';
import { tracePath } from '../trace/entry.js';

export function CaseButton({ traceId, hotkey = false }: { traceId: string; hotkey?: boolean }): ReactNode {
  const { mutate, isPending, error } = useMutation({ mutationFn: () => download(tracePath(traceId, '/case')) });
  useHotkeys('d', () => mutate(), { enabled: hotkey && !isPending });
  return (
    <>
      <button
        type="button"
        title="De-identified, and ready for tracegrade eval"
        disabled={isPending}
        onClick={() => mutate()}
      >
        <Download /> Download {hotkey ? 'case' : 'its case'}
      </button>
      {error && (
        <span role="alert" className="toned small" data-tone="fail">
          {error.message}
        </span>
      )}
    </>
  );
}
