import { ChevronLeft, ChevronRight, SearchX } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link, useNavigate } from 'react-router';
import { type Params, useApi } from '../api/client.js';
import type { SearchReply } from '../api/types.js';
import { traceLink, useUrlState } from '../app/links.js';
import { compact, duration, number, plural, time } from '../ui/format.js';
import { DECISION_WORDS, Meter, StatusBadge } from '../ui/marks.js';
import { PageHead, Table } from '../ui/panel.js';
import { sinceOf } from '../ui/selects.js';
import { Empty, Loaded } from '../ui/states.js';
import { FILTER_NAMES, Filters } from './filters.js';
import './traces.css';

const PAGE = 50;
const HEAD = ['Verdict', 'Request and findings', '#Risk', 'Agent', '#Calls', '#Duration', '#Tokens', '#Received'];

export function Component(): ReactNode {
  const [{ offset: givenOffset, ...filter }, change] = useUrlState([...FILTER_NAMES, 'offset']);
  const offset = Number(givenOffset ?? 0);
  const [isPointing, setPointing] = useState(false);
  // Rows must not move under the pointer, and a text search is too dear to repeat unasked.
  const live = !isPointing && offset === 0 && !filter.text;
  const results = useApi<SearchReply>('search', { ...filter, since: sinceOf(filter), limit: PAGE, offset }, { live });
  const { rule, tool, toolStatus, text, sort } = filter;
  const focus = { rule, tool, toolStatus, text, sort: tool && sort };
  const turnTo = (next: number): void => {
    change({ offset: next > 0 ? String(next) : undefined });
    scrollTo(0, 0);
  };

  return (
    <div className="page">
      <PageHead title="Traces" lead={results.data ? plural(results.data.total, 'trace') : '\u00a0'} />
      <Filters filter={filter} onChange={(changes) => change({ ...changes, offset: undefined })} />
      <Loaded query={results}>
        {({ items, total }) =>
          items.length === 0 ? (
            <Empty icon={SearchX} title="No trace matches">
              {Object.keys(filter).length > 0 || offset > 0 ? (
                <Link to="/traces">Clear the filters</Link>
              ) : (
                <Link to="/">See how to send the first one</Link>
              )}
            </Empty>
          ) : (
            <>
              <div
                className="panel flush trace-list"
                onPointerEnter={() => setPointing(true)}
                onPointerLeave={() => setPointing(false)}
              >
                <Table head={HEAD}>
                  {items.map((item) => (
                    <Row key={item.traceId} item={item} focus={focus} />
                  ))}
                </Table>
              </div>
              <nav className="row end" aria-label="Result pages">
                <span className="muted">
                  {number(offset + 1)}–{number(offset + items.length)} of {number(total)}
                </span>
                <button type="button" disabled={offset === 0} onClick={() => turnTo(offset - PAGE)}>
                  <ChevronLeft /> Previous
                </button>
                <button type="button" disabled={offset + PAGE >= total} onClick={() => turnTo(offset + PAGE)}>
                  Next <ChevronRight />
                </button>
              </nav>
            </>
          )
        }
      </Loaded>
    </div>
  );
}

function Row({ item, focus }: { item: SearchReply['items'][number]; focus: Params }): ReactNode {
  const navigate = useNavigate();
  const link = traceLink(item.traceId, focus);
  return (
    // The link in the row serves the keyboard, and handles its own clicks.
    <tr onClick={({ target }) => (target as Element).closest('a') || navigate(link)}>
      <td>
        <StatusBadge status={item.status} />
      </td>
      <td className="request">
        <Link to={link} className="clip">
          {item.input || item.traceId}
        </Link>
        <span className="clip muted small">
          {item.review && <span className="badge">{DECISION_WORDS[item.review.decision]}</span>}
          {item.rules.join(' · ') || <code>{item.traceId}</code>}
        </span>
      </td>
      <td className="number">
        {Math.round(item.risk)}
        <Meter share={item.risk / 100} tone={item.status} />
      </td>
      <td className="name">
        {item.agent || '–'} <span className="muted">{item.version}</span>
      </td>
      <td className="number">{number(item.toolCalls)}</td>
      <td className="number">{duration(item.durationMs || null)}</td>
      <td className="number">{item.tokens === null ? '–' : compact(item.tokens)}</td>
      <td className="number muted">{time(item.received)}</td>
    </tr>
  );
}
