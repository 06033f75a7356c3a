import type { ReactNode } from 'react';
import { time } from './format.js';

interface Choice {
  value: string | undefined;
  onChange(value: string | undefined): void;
}

interface SelectProps extends Choice {
  label: string;
  /** The first stands for no value. */
  options: (readonly [value: string | undefined, text: string])[];
}

/** A value that is not among the options, such as one from a shared link, is added to them. */
export function Select({ label, value, options, onChange }: SelectProps): ReactNode {
  const all = options.some(([each]) => each === value) ? options : [...options, [value, value || '(none)'] as const];
  const index = all.findIndex(([each]) => each === value);
  return (
    <select
      aria-label={label}
      data-set={index > 0}
      value={index}
      onChange={(event) => onChange(all[Number(event.target.value)]?.[0])}
    >
      {all.map(([each, text], place) => (
        <option key={JSON.stringify([each])} value={place}>
          {text}
        </option>
      ))}
    </select>
  );
}

export function FacetSelect({ name, values = [], ...choice }: Choice & { name: string; values?: string[] }): ReactNode {
  const options = values.map((value) => [value, value] as const);
  return <Select label={name} options={[[undefined, `Any ${name.toLowerCase()}`], ...options]} {...choice} />;
}

const AGES = [
  ['15m', 'Last 15 minutes'],
  ['1h', 'Last hour'],
  ['6h', 'Last 6 hours'],
  ['24h', 'Last 24 hours'],
  ['7d', 'Last 7 days'],
  ['30d', 'Last 30 days'],
] as const;

export interface Range {
  since?: string;
  until?: string;
}

/** `all` in an address stands for no lower bound, on a page that has one by default. */
export function sinceOf({ since }: Range, fallback?: string): string | undefined {
  return since === 'all' ? undefined : (since ?? fallback);
}

export function RangeSelect(props: { range: Range; fallback?: string; onChange(range: Range): void }): ReactNode {
  const { range, fallback = 'all', onChange } = props;
  const { since = fallback, until } = range;
  const options: SelectProps['options'] = [...AGES, ['all', 'All time'] as const];
  options.sort(([a], [b]) => Number(b === fallback) - Number(a === fallback));
  const isPreset = !until && options.some(([age]) => age === since);
  if (!isPreset) options.push(['custom', `${since === 'all' ? 'The start' : moment(since)} to ${moment(until)}`]);
  return (
    <Select
      label="Time range"
      value={isPreset ? since : 'custom'}
      options={options}
      onChange={(age) => onChange({ since: age === fallback ? undefined : age, until: undefined })}
    />
  );
}

function moment(text = 'now'): string {
  return /^\d{12,}$/.test(text) ? time(Number(text)) : text;
}
