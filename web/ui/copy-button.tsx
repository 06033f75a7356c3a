import { Check, Copy } from 'lucide-react';
import { type ReactNode, useState } from 'react';

export function CopyButton({ text, what }: { text: string; what: string }): ReactNode {
  const [copied, setCopied] = useState(false);
  // Browsers give no clipboard to a page on plain HTTP, unless it is on this machine.
  if (!isSecureContext) return null;
  const label = copied ? 'Copied' : `Copy ${what}`;
  return (
    <button
      type="button"
      className="quiet icon"
      aria-label={label}
      title={label}
      onClick={() => navigator.clipboard.writeText(text).then(() => setCopied(true))}
      onBlur={() => setCopied(false)}
    >
      {copied ? <Check /> : <Copy />}
    </button>
  );
}
