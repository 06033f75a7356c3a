import { CalendarSearch } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApi } from '../api/client.js';
import type { Facets, OverviewReply } from '../api/types.js';
import { tracesLink, useUrlState } from '../app/links.js';
import { time } from '../ui/format.js';
import { PageHead } from '../ui/panel.js';
import { FacetSelect, RangeSelect, sinceOf } from '../ui/selects.js';
import { Empty, Loaded } from '../ui/states.js';
import { Charts } from './charts.js';
import type { Drill } from './drill.js';
import { FirstTrace } from './first-trace.js';
import { AgentTable, RuleTable, ToolTable } from './tables.js';
import { Tiles } from './tiles.js';
import './overview.css';

const DEFAULT_AGE = '24h';

export function Component(): ReactNode {
  const [state, change] = useUrlState(['since', 'until', 'agent', 'version']);
  const filter = { ...state, since: sinceOf(state, DEFAULT_AGE) };
  const overview = useApi<OverviewReply>('overview', { ...filter, utcOffset: -new Date().getTimezoneOffset() });
  const facets = useApi<Facets>('facets', {}, { live: false });
  const drill: Drill = (narrower) => tracesLink({ ...filter, ...narrower });
  if (overview.data?.lastReceived === null) return <FirstTrace hasUngraded={overview.data.hasUngraded} />;

  // The facets are not live, so those of a store that was empty a moment ago are filled in from the figures.
  const valuesOf = (name: 'agent' | 'version'): string[] =>
    [...new Set([...(facets.data?.[name] ?? []), ...(overview.data?.agents.map((row) => row[name]) ?? [])])].filter(
      Boolean,
    );
  return (
    <div className="page">
      <PageHead title="Overview">
        <FacetSelect
          name="Agent"
          values={valuesOf('agent')}
          value={state.agent}
          onChange={(agent) => change({ agent })}
        />
        <FacetSelect
          name="Version"
          values={valuesOf('version')}
          value={state.version}
          onChange={(version) => change({ version })}
        />
        <RangeSelect range={state} fallback={DEFAULT_AGE} onChange={change} />
      </PageHead>
      <Loaded query={overview}>
        {(data) =>
          data.totals.traces === 0 ? (
            <Empty icon={CalendarSearch} title="No traces in this view">
              <p>The latest trace arrived on {time(data.lastReceived ?? 0)}.</p>
              <button
                type="button"
                onClick={() => change({ since: 'all', until: undefined, agent: undefined, version: undefined })}
              >
                Show everything
              </button>
            </Empty>
          ) : (
            <>
              <Tiles totals={data.totals} drill={drill} />
              <Charts overview={data} drill={drill} />
              <div className="halves">
                <RuleTable overview={data} drill={drill} />
                <ToolTable overview={data} drill={drill} />
              </div>
              <AgentTable overview={data} drill={drill} />
            </>
          )
        }
      </Loaded>
    </div>
  );
}
