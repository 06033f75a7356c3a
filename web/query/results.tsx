import { type ReactNode, useMemo, useState } from 'react';
import { Link } from 'react-router';
import type { QueryResult } from '../api/types.js';
import { traceLink } from '../app/links.js';
import { Chart, SERIES_COLOURS } from '../ui/chart.js';
import { duration, number, plural, shorten } from '../ui/format.js';
import { Panel } from '../ui/panel.js';
import { Select } from '../ui/selects.js';
import { cellText, isNumeric, type Plot, plotOf } from './plot.js';

const ROWS_AT_ONCE = 200;
const CELL_LENGTH = 500;

export function Results({ result, ms }: { result: QueryResult; ms: number }): ReactNode {
  const { columns, types, rows } = result;
  const plot = useMemo(() => plotOf(result), [result]);
  const [shown, setShown] = useState(ROWS_AT_ONCE);
  const classOf = (column: number): string | undefined => (isNumeric(types[column]) ? 'number' : undefined);
  const cell = (row: unknown[], column: number): ReactNode => {
    const value = row[column];
    if (value === null) return <span className="muted">null</span>;
    const text = cellText(value);
    if (columns[column] !== 'trace_id') return shorten(text, CELL_LENGTH);
    const step = row[columns.indexOf('step')];
    return <Link to={traceLink(text, { step: typeof step === 'number' ? step : undefined })}>{text}</Link>;
  };
  const summary = `${plural(rows.length, 'row')} · ${duration(ms)}`;

  return (
    <>
      <Panel title="Result" aside={<span className="muted small">{summary}</span>} flush>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and the keyboard must be able to do that */}
        <div className="result" tabIndex={0}>
          <table>
            <thead>
              <tr>
                {columns.map((name, column) => (
                  // biome-ignore lint/suspicious/noArrayIndexKey: columns may share a name
                  <th key={column} className={classOf(column)} title={types[column]}>
                    {name}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {rows.slice(0, shown).map((row, index) => (
                // biome-ignore lint/suspicious/noArrayIndexKey: rows have no id
                <tr key={index}>
                  {columns.map((_, column) => (
                    // biome-ignore lint/suspicious/noArrayIndexKey: columns may share a name
                    <td key={column} className={classOf(column)}>
                      {cell(row, column)}
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
          {rows.length === 0 && <p className="blank">No row matches.</p>}
          {rows.length > shown && (
            <button type="button" className="fold" onClick={() => setShown(shown + ROWS_AT_ONCE)}>
              Show more of the other {number(rows.length - shown)}
            </button>
          )}
        </div>
      </Panel>
      {plot && <ResultChart plot={plot} isScale={/Date/.test(types[0] ?? '') || isNumeric(types[0])} />}
    </>
  );
}

function ResultChart({ plot, isScale }: { plot: Plot; isScale: boolean }): ReactNode {
  const [kind, setKind] = useState<string | undefined>(isScale && plot.labels.length > 1 ? 'lines' : 'bars');
  const [only, setOnly] = useState<string>();
  const all = plot.series.map((series, index) => ({ ...series, colour: SERIES_COLOURS[index] as string }));
  const controls = (
    <div className="row wrap">
      {all.length > 1 && (
        <Select
          label="Series"
          value={only}
          options={[[undefined, 'Every series'], ...all.map(({ name }) => [name, name] as const)]}
          onChange={setOnly}
        />
      )}
      <Select
        label="Kind of chart"
        value={kind}
        options={[
          ['bars', 'Bars'],
          ['stack', 'Stacked bars'],
          ['lines', 'Lines'],
        ]}
        onChange={setKind}
      />
    </div>
  );
  return (
    <Panel title="Chart" aside={controls}>
      <Chart
        title="The result as a chart"
        labels={plot.labels}
        series={all.filter(({ name }) => only === undefined || name === only)}
        kind={kind as 'bars' | 'stack' | 'lines'}
        sideways={!isScale && kind !== 'lines' && plot.labels.length <= 30}
      />
      {plot.isCut && <p className="muted small">The chart shows the first part of the result.</p>}
    </Panel>
  );
}
