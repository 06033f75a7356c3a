import type { ReactNode } from 'react';
import { Link, useNavigate } from 'react-router';
import { Bar, CartesianGrid, ComposedChart, Line, Tooltip, XAxis, YAxis } from 'recharts';
import { compact, number, shorten } from './format.js';

export interface Series {
  name: string;
  colour: string;
  /** One for each label. */
  values: (number | null)[];
  /** Where the series leads: as a whole, or at one of its labels. */
  link?(index?: number): string;
}

interface Props {
  title: string;
  labels: string[];
  series: Series[];
  kind?: 'stack' | 'bars' | 'lines';
  /** Labels down the side, where long ones fit. */
  sideways?: boolean;
}

export const SERIES_COLOURS = Array.from({ length: 8 }, (_, index) => `var(--series-${index + 1})`);

const LABEL_LENGTH = 30;
const AXIS = { tickLine: false, axisLine: false, tick: { fill: 'var(--muted)', fontSize: 11 } };

export function Chart({ title, labels, series, kind = 'stack', sideways = false }: Props): ReactNode {
  const navigate = useNavigate();
  // Names are users' text, and Recharts would read one as a path, so rows and series go by position.
  const rows = labels.map((_, index) => ({ index }));
  const isWhole = series.every(({ values }) => values.every((value) => value === null || Number.isInteger(value)));
  const valueAxis = {
    ...AXIS,
    type: 'number',
    niceTicks: 'snap125',
    allowDecimals: !isWhole,
    tickFormatter: compact,
  } as const;
  const labelAxis = {
    ...AXIS,
    type: 'category',
    dataKey: 'index',
    tickFormatter: (index: number) => shorten(labels[index] ?? '', LABEL_LENGTH),
  } as const;
  return (
    <figure className="chart">
      <ComposedChart
        responsive
        aria-label={title}
        style={{
          width: '100%',
          height: sideways ? 40 + labels.length * (14 + 10 * (kind === 'bars' ? series.length : 1)) : 200,
        }}
        layout={sideways ? 'vertical' : 'horizontal'}
        data={rows}
        margin={{ top: 6, right: 4, bottom: 0, left: 0 }}
        barCategoryGap="14%"
        barGap={1}
      >
        <CartesianGrid vertical={sideways} horizontal={!sideways} stroke="var(--line)" />
        <XAxis {...(sideways ? valueAxis : labelAxis)} minTickGap={28} height={24} />
        <YAxis {...(sideways ? labelAxis : valueAxis)} width="auto" />
        <Tooltip
          isAnimationActive={false}
          cursor={{ stroke: 'var(--line-strong)' }}
          content={({ label }) => <Readout index={Number(label)} labels={labels} series={series} />}
        />
        {series.map(({ name, colour, values, link }) => {
          const shared = { name, dataKey: (row: { index: number }) => values[row.index], isAnimationActive: false };
          return kind === 'lines' ? (
            <Line key={name} {...shared} stroke={colour} strokeWidth={2} dot={labels.length < 40} />
          ) : (
            <Bar
              key={name}
              {...shared}
              stackId={kind === 'stack' ? 'all' : undefined}
              fill={colour}
              maxBarSize={56}
              cursor={link && 'pointer'}
              onClick={(bar) => link && navigate(link(bar.payload.index))}
            />
          );
        })}
      </ComposedChart>
      <figcaption className="legend">
        {series.map(({ name, colour, values, link }) => {
          const total = values.reduce((sum: number, value) => sum + (value ?? 0), 0);
          return link ? (
            <Link key={name} to={link()}>
              <Key name={name} colour={colour} /> <b>{compact(total)}</b>
            </Link>
          ) : (
            <Key key={name} name={name} colour={colour} />
          );
        })}
      </figcaption>
    </figure>
  );
}

function Key({ name, colour }: Pick<Series, 'name' | 'colour'>): ReactNode {
  return (
    <span className="key">
      <i style={{ background: colour }} />
      {name}
    </span>
  );
}

function Readout({ index, labels, series }: Pick<Props, 'labels' | 'series'> & { index: number }): ReactNode {
  return (
    <div className="readout">
      <b>{labels[index]}</b>
      {series.map(({ name, colour, values }) => (
        <div key={name} className="row between">
          <Key name={name} colour={colour} />
          {typeof values[index] === 'number' ? number(values[index]) : '–'}
        </div>
      ))}
    </div>
  );
}
