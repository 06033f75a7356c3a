import type { ReactNode } from 'react';
import type { Params } from '../api/client.js';
import type { OverviewReply } from '../api/types.js';
import { CATEGORIES } from '../ui/categories.js';
import { Chart, SERIES_COLOURS, type Series } from '../ui/chart.js';
import { time } from '../ui/format.js';
import { Panel } from '../ui/panel.js';
import { AGENT_FAILED, AGENT_SUSPECT, OUTAGES, outagesOf, type SectionProps } from './drill.js';

const UNITS = [
  [86_400_000, 'day'],
  [3_600_000, 'hour'],
  [60_000, 'minute'],
  [1000, 'second'],
] as const;

type Bucket = OverviewReply['buckets'][number];

export function Charts({ overview, drill }: SectionProps): ReactNode {
  const { from, to, bucketMs, buckets, totals } = overview;
  const starts = Array.from({ length: Math.ceil((to - from) / bucketMs) }, (_, index) => from + index * bucketMs);
  const byStart = new Map(buckets.map((bucket) => [bucket.time, bucket]));
  const [unitMs, unit] = UNITS.find(([ms]) => bucketMs >= ms) ?? UNITS[3];
  const labels = starts.map((start) => time(start, unit));
  const every = bucketMs === unitMs ? `per ${unit}` : `per ${bucketMs / unitMs} ${unit}s`;

  const seriesOf = (name: string, colour: string, filter: Params, read: (bucket: Bucket) => number): Series => ({
    name,
    colour,
    values: starts.map((start) => {
      const bucket = byStart.get(start);
      return bucket ? read(bucket) : 0;
    }),
    link(index) {
      const since = index === undefined ? undefined : starts[index];
      return drill({ ...filter, ...(since !== undefined && { since, until: since + bucketMs }) });
    },
  });
  const verdicts = [
    seriesOf('fail', 'var(--fail-fill)', AGENT_FAILED, (bucket) => bucket.agentFail),
    seriesOf('suspect', 'var(--suspect-fill)', AGENT_SUSPECT, (bucket) => bucket.agentSuspect),
    seriesOf('inconclusive', 'var(--inconclusive-fill)', { status: 'inconclusive' }, (bucket) => bucket.inconclusive),
    seriesOf('tool outage', 'var(--series-6)', OUTAGES, outagesOf),
    seriesOf('pass', 'var(--pass-fill)', { status: 'pass' }, (bucket) => bucket.pass),
  ];
  const present = new Set(buckets.flatMap((bucket) => bucket.categories.map(([name]) => name)));
  // Built-in categories come first, so that each keeps its colour from one view to the next.
  const categories = [...new Set([...CATEGORIES, ...[...present].sort()])].flatMap((category, index) => {
    const colour = SERIES_COLOURS[index % SERIES_COLOURS.length] as string;
    const read = (bucket: Bucket): number => new Map(bucket.categories).get(category) ?? 0;
    return present.has(category) ? seriesOf(category, colour, { category }, read) : [];
  });
  const tokens = [
    seriesOf('input', 'var(--series-1)', { sort: 'tokens' }, (bucket) => bucket.inputTokens),
    seriesOf('output', 'var(--series-2)', { sort: 'tokens' }, (bucket) => bucket.outputTokens),
  ];

  const panel = (title: string, series: Series[], whenEmpty?: string): ReactNode => (
    <Panel title={title} aside={<span className="muted small">{every}</span>}>
      {series.length > 0 ? (
        <Chart title={title} labels={labels} series={series} />
      ) : (
        <p className="blank">{whenEmpty}</p>
      )}
    </Panel>
  );
  return (
    <div className="charts">
      {panel('Verdicts', verdicts)}
      {panel('Categories', categories, 'No trace has a finding.')}
      {panel(
        'Tokens',
        totals.inputTokens + totals.outputTokens > 0 ? tokens : [],
        'These traces carry no token counts.',
      )}
    </div>
  );
}
