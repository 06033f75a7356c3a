import { Lightbulb } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'react-router';
import type { BacktestExample, BacktestReport, Rate } from '../api/types.js';
import { traceLink } from '../app/links.js';
import { number, plural } from '../ui/format.js';
import { RateText } from '../ui/marks.js';
import { Panel, Table } from '../ui/panel.js';

interface Props {
  report: BacktestReport;
  chosen: number;
  /** The text that was run. */
  draft: string;
  isStale: boolean;
}

export function Report({ report, chosen, draft, isStale }: Props): ReactNode {
  const { traces, ungradable, statuses, changes, labels } = report;
  const [showsAll, setShowsAll] = useState(false);
  const changed = new Map(changes?.rules.map((rule) => [rule.id, rule]));
  const isShown = (id = ''): boolean => showsAll || changed.has(id) || draft.includes(id);
  const rules = report.rules.filter(({ id }) => isShown(id));
  const advice = report.advice.filter(({ rule }) => isShown(rule));
  const scope =
    plural(traces, 'trace') + (traces + ungradable < chosen ? ` of ${number(chosen)}, cut short by size or time` : '');
  const toggle = (showsAll || rules.length < report.rules.length) && (
    <button type="button" className="link" onClick={() => setShowsAll(!showsAll)}>
      {showsAll ? "Show the draft's rules" : 'Show every rule'}
    </button>
  );

  return (
    <>
      {isStale && <p className="note">The draft has changed since this backtest.</p>}
      <Panel title="Backtest" aside={<span className="muted small">{scope}</span>}>
        <dl className="figures">
          <Figure name="Newly flagged">{number(changes?.newlyFlagged.count ?? 0)}</Figure>
          <Figure name="Cleared">{number(changes?.cleared.count ?? 0)}</Figure>
          <Figure name="Would fail">{number(statuses.fail)}</Figure>
          <Figure name="Would be suspect">{number(statuses.suspect)}</Figure>
          {labels && (
            <>
              <Figure name="False alarms">{rateOrDash(labels.falseAlarms)}</Figure>
              <Figure name="Misses">{rateOrDash(labels.misses)}</Figure>
              <Figure name="Risk AUC">{labels.auc?.toFixed(2) ?? '–'}</Figure>
              <Figure name="Labelled traces">{number(labels.pass + labels.fail)}</Figure>
            </>
          )}
        </dl>
      </Panel>
      {advice.length > 0 && (
        <div className="note">
          <Lightbulb />
          <ul className="advice">
            {advice.map(({ rule, message }) => (
              <li key={`${rule} ${message}`}>
                {rule && <b>{rule}: </b>}
                {message}
              </li>
            ))}
          </ul>
        </div>
      )}
      <Panel title="By rule" aside={toggle} flush>
        <Table head={['Rule', '#Applied', '#Flagged', '#Skipped', '#Threw', ...(labels ? ['#False alarms'] : [])]}>
          {rules.map(({ id, applied, flagged, skipped, threw, falseAlarms }) => (
            <tr key={id}>
              <td className="name">{id}</td>
              <td className="number">{number(applied)}</td>
              <td className="number">{number(flagged)}</td>
              <td className="number">{number(skipped)}</td>
              <td className="number">{number(threw)}</td>
              {labels && <td className="number">{rateOrDash(falseAlarms)}</td>}
            </tr>
          ))}
        </Table>
      </Panel>
      {[...changed.values()].map(({ id, newlyFlagged, cleared }) => [
        <Examples
          key={`+${id}`}
          title={`${id} newly flags ${plural(newlyFlagged.count, 'trace')}`}
          examples={newlyFlagged.examples}
        />,
        <Examples
          key={`-${id}`}
          title={`${id} no longer flags ${plural(cleared.count, 'trace')}`}
          examples={cleared.examples}
        />,
      ])}
      {rules.map(
        ({ id, skipExample }) =>
          skipExample && <Examples key={id} title={`Why ${id} skipped a trace`} examples={[skipExample]} />,
      )}
    </>
  );
}

function rateOrDash(rate: Rate | undefined): ReactNode {
  return rate ? <RateText rate={rate} /> : '–';
}

function Figure({ name, children }: { name: string; children: ReactNode }): ReactNode {
  return (
    <div>
      <dt className="muted small">{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}

function Examples({ title, examples }: { title: string; examples: BacktestExample[] }): ReactNode {
  if (examples.length === 0) return null;
  return (
    <Panel title={title} flush>
      <ul className="examples">
        {examples.map(({ traceId, step, message, label }) => (
          <li key={traceId}>
            <p>{message}</p>
            {/* In a new tab, so that the report stays. */}
            <Link className="small" to={traceLink(traceId, { step })} target="_blank" rel="opener">
              {traceId}
              {step !== undefined && `, step ${step}`}
            </Link>{' '}
            {label && (
              <span className="badge" data-tone={label}>
                labelled {label}
              </span>
            )}
          </li>
        ))}
      </ul>
    </Panel>
  );
}
