import { Search, X } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import { useHotkeys } from 'react-hotkeys-hook';
import { useApi } from '../api/client.js';
import type { Facets } from '../api/types.js';
import { FacetSelect, RangeSelect, Select } from '../ui/selects.js';

const FACETS = {
  agent: 'Agent',
  version: 'Version',
  rule: 'Rule',
  category: 'Category',
  tool: 'Tool',
  environment: 'Environment',
  user: 'User',
  model: 'Model',
} as const;

export const FILTER_NAMES = [
  ...(['text', 'since', 'until', 'status', 'toolStatus', 'conversation', 'outages', 'sort'] as const),
  ...(['subAgent', 'minCost', 'score'] as const),
  ...(Object.keys(FACETS) as (keyof Facets)[]),
];

type Filter = Partial<Record<(typeof FILTER_NAMES)[number], string>>;

export function Filters({ filter, onChange }: { filter: Filter; onChange(changes: Filter): void }): ReactNode {
  const facets = useApi<Facets>('facets', {}, { live: false });
  const search = useRef<HTMLInputElement>(null);
  useHotkeys('/', () => search.current?.select(), { useKey: true, ignoreModifiers: true, preventDefault: true });
  useEffect(() => {
    if (search.current) search.current.value = filter.text ?? '';
  }, [filter.text]);
  const bind = (name: keyof Filter) => ({
    value: filter[name],
    onChange: (value: string | undefined) => onChange({ [name]: value }),
  });
  const chip = (name: keyof Filter, text: string): ReactNode =>
    filter[name] !== undefined && (
      <button
        type="button"
        data-set
        aria-label={`Remove the filter: ${text}`}
        onClick={() => onChange({ [name]: undefined })}
      >
        <span className="clip">{text}</span> <X />
      </button>
    );

  return (
    <search className="filters">
      <form
        className="row wrap"
        onSubmit={(event) => {
          event.preventDefault();
          onChange({ text: search.current?.value.trim() || undefined });
        }}
      >
        <label className="keyed search-box">
          <Search />
          <input
            ref={search}
            type="search"
            aria-label="Search"
            placeholder="Search messages, arguments and results, or enter an id"
            maxLength={1000}
            onChange={({ target }) => target.value === '' && filter.text && onChange({ text: undefined })}
          />
          <kbd>/</kbd>
        </label>
        <RangeSelect range={filter} onChange={onChange} />
        <Select
          label="Order"
          options={[
            [undefined, 'Newest first'],
            ['risk', 'Riskiest first'],
            ['duration', filter.tool ? 'Slowest call first' : 'Slowest first'],
            ['tokens', 'Most tokens first'],
          ]}
          {...bind('sort')}
        />
      </form>
      <div className="row wrap">
        <Select
          label="Verdict"
          options={[
            [undefined, 'Any verdict'],
            ['flagged', 'Flagged'],
            ['fail', 'Fail'],
            ['suspect', 'Suspect'],
            ['inconclusive', 'Inconclusive'],
            ['pass', 'Pass'],
            ['ungraded', 'Nothing to grade'],
          ]}
          {...bind('status')}
        />
        {(Object.keys(FACETS) as (keyof Facets)[]).map((name) => (
          <FacetSelect key={name} name={FACETS[name]} values={facets.data?.[name]} {...bind(name)} />
        ))}
        <Select
          label="Call result"
          options={[
            [undefined, 'Any call result'],
            ['error,timeout', 'A call failed'],
            ['timeout', 'A call timed out'],
            ['unknown', 'A call never ended'],
            ['waiting', 'A call was held for approval'],
            ['denied', 'A call was denied'],
          ]}
          {...bind('toolStatus')}
        />
        {chip('conversation', `Conversation ${filter.conversation}`)}
        {chip('subAgent', `Sub-agent ${filter.subAgent}`)}
        {chip('minCost', `Cost of $${filter.minCost} or more`)}
        {chip('score', `Score ${filter.score}`)}
        {chip('outages', 'Without tool outages')}
        {Object.keys(filter).length > 0 && (
          <button
            type="button"
            className="quiet"
            onClick={() => onChange(Object.fromEntries(FILTER_NAMES.map((name) => [name, undefined])))}
          >
            Clear
          </button>
        )}
      </div>
    </search>
  );
}
