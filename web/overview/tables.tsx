import { type ReactNode, useState } from 'react';
import { Link } from 'react-router';
import { compact, duration, number, percent } from '../ui/format.js';
import { Meter, SeverityBadge, toneOfSeverity } from '../ui/marks.js';
import { Panel, Table } from '../ui/panel.js';
import { AGENT_FAILED, AGENT_SUSPECT, type SectionProps } from './drill.js';

const SHOWN = 8;

export function RuleTable({ overview: { rules, totals }, drill }: SectionProps): ReactNode {
  return (
    <Ranking title="Top rules" head={['Rule', 'Severity', '#Traces', '#Share']} whenEmpty="No rule has fired.">
      {rules.map(({ rule, severity, traces }) => (
        <tr key={rule}>
          <td className="name">
            <Link to={drill({ rule })}>{rule}</Link>
          </td>
          <td>
            <SeverityBadge severity={severity} />
          </td>
          <Figure to={drill({ rule })}>{number(traces)}</Figure>
          <Figure to={drill({ rule })}>
            {percent(traces, totals.traces)}
            <Meter share={traces / totals.traces} tone={toneOfSeverity(severity)} />
          </Figure>
        </tr>
      ))}
    </Ranking>
  );
}

export function ToolTable({ overview: { tools }, drill }: SectionProps): ReactNode {
  const head = ['Tool', '#Calls', '#Error rate', '#Timeouts', '#Median', '#p95'];
  return (
    <Ranking title="Tools" head={head} whenEmpty="No tool was called.">
      {tools.map(({ tool, calls, errors, timeouts, p50Ms, p95Ms }) => (
        <tr key={tool}>
          <td className="name">
            <Link to={drill({ tool })}>{tool}</Link>
          </td>
          <Figure to={drill({ tool })}>{number(calls)}</Figure>
          <Figure to={drill({ tool, toolStatus: 'error,timeout' })}>
            {percent(errors + timeouts, calls)}
            <Meter share={(errors + timeouts) / calls} tone="fail" />
          </Figure>
          <Figure to={drill({ tool, toolStatus: 'timeout' })}>{number(timeouts)}</Figure>
          <Figure to={drill({ tool, sort: 'duration' })}>{duration(p50Ms)}</Figure>
          <Figure to={drill({ tool, sort: 'duration' })}>{duration(p95Ms)}</Figure>
        </tr>
      ))}
    </Ranking>
  );
}

export function AgentTable({ overview: { agents }, drill }: SectionProps): ReactNode {
  const head = ['Agent', 'Version', '#Traces', '#Failed', '#Suspect', '#Inconclusive', '#Duration, p95', '#Tokens'];
  return (
    <Ranking title="Agents and versions" head={head}>
      {agents.map(({ agent, version, traces, ...figures }) => {
        const own = { agent, version };
        const tokens = figures.inputTokens + figures.outputTokens;
        return (
          <tr key={JSON.stringify(own)}>
            <td className="name">
              <Link to={drill({ agent })}>{agent || '(unnamed)'}</Link>
            </td>
            <td className="name">
              <Link to={drill(own)}>{version || '–'}</Link>
            </td>
            <Figure to={drill(own)}>{number(traces)}</Figure>
            <Figure to={drill({ ...own, ...AGENT_FAILED })}>
              {percent(figures.agentFail, traces)}
              <Meter share={figures.agentFail / traces} tone="fail" />
            </Figure>
            <Figure to={drill({ ...own, ...AGENT_SUSPECT })}>
              {percent(figures.agentSuspect, traces)}
              <Meter share={figures.agentSuspect / traces} tone="suspect" />
            </Figure>
            <Figure to={drill({ ...own, status: 'inconclusive' })}>{percent(figures.inconclusive, traces)}</Figure>
            <Figure to={drill({ ...own, sort: 'duration' })}>{duration(figures.p95Ms)}</Figure>
            <Figure to={drill({ ...own, sort: 'tokens' })}>{tokens > 0 ? compact(tokens) : '–'}</Figure>
          </tr>
        );
      })}
    </Ranking>
  );
}

function Figure({ to, children }: { to: string; children: ReactNode }): ReactNode {
  return (
    <td className="number">
      <Link to={to}>{children}</Link>
    </td>
  );
}

function Ranking(props: { title: string; head: string[]; whenEmpty?: string; children: ReactNode[] }): ReactNode {
  const { title, head, whenEmpty, children: rows } = props;
  const [all, setAll] = useState(false);
  const toggle = rows.length > SHOWN && (
    <button type="button" className="link small" onClick={() => setAll(!all)}>
      {all ? 'Show fewer' : 'Show more'}
    </button>
  );
  return (
    <Panel title={title} aside={toggle} flush>
      {rows.length > 0 ? (
        <Table head={head}>{all ? rows : rows.slice(0, SHOWN)}</Table>
      ) : (
        <p className="blank">{whenEmpty}</p>
      )}
    </Panel>
  );
}
