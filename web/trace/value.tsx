import { type ReactNode, useMemo, useState } from 'react';
import type { Json } from '../api/types.js';
import { shorten } from '../ui/format.js';

const SHORT = { prose: 1200, data: 320 };

/** Users' content, always as plain text. A long value is cut until asked for. */
export function Value({ value, prose }: { value: Json; prose?: boolean }): ReactNode {
  const [isWhole, setWhole] = useState(false);
  const text = useMemo(
    () => (typeof value === 'string' ? value : JSON.stringify(value, null, 1).replace(/\n */g, ' ')),
    [value],
  );
  const limit = prose ? SHORT.prose : SHORT.data;
  const isLong = text.length > limit;
  const whole = (): string => (typeof value === 'string' ? value : JSON.stringify(value, null, 2));
  const short = shorten(text, limit);
  return (
    <div className={prose ? 'value' : 'value data'}>
      <bdi>{isWhole ? whole() : short || <span className="muted">(empty)</span>}</bdi>{' '}
      {isLong && (
        <button type="button" className="link small" onClick={() => setWhole(!isWhole)}>
          {isWhole ? 'Show less' : 'Show all'}
        </button>
      )}
    </div>
  );
}
