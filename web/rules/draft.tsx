import { yaml } from '@codemirror/lang-yaml';
import { type Diagnostic, linter, lintGutter } from '@codemirror/lint';
import type { EditorView } from '@codemirror/view';
import { useMutation } from '@tanstack/react-query';
import { FlaskConical, Play } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { type Params, post } from '../api/client.js';
import type { BacktestReply, RuleProblem, RuleSource } from '../api/types.js';
import { CopyButton } from '../ui/copy-button.js';
import { Editor, RUN_KEYS } from '../ui/editor.js';
import { Panel } from '../ui/panel.js';
import { Select } from '../ui/selects.js';
import { Empty, Problem } from '../ui/states.js';
import { Report } from './report.js';

const STARTER = `rules:
  - id: slow-call
    description: No call takes more than two seconds.
    severity: soft
    forbid: durationMs > 2000
    message: "{{ tool }} took {{ durationMs }} ms."
`;

export function Draft({ sources, filter }: { sources: RuleSource[]; filter: Params }): ReactNode {
  const [path, setPath] = useState<string>();
  const options = sources.map(
    (source) => [source.path, `Edit ${source.path.split(/[\\/]/).slice(-2).join('/')}`] as const,
  );
  const picker = (
    <Select label="Rule file" value={path} options={[[undefined, 'New rule file'], ...options]} onChange={setPath} />
  );
  const original = sources.find((source) => source.path === path)?.text ?? STARTER;
  return <Workbench key={path} replaces={path} original={original} filter={filter} picker={picker} />;
}

interface Props {
  replaces?: string;
  original: string;
  filter: Params;
  picker: ReactNode;
}

function Workbench({ replaces, original, filter, picker }: Props): ReactNode {
  // A draft outlives a visit to one of its examples.
  const storageKey = `tracegrade.draft ${replaces ?? ''}`;
  const [edited, setEdited] = useState(() => sessionStorage.getItem(storageKey));
  const edit = (text: string | null): void => {
    setEdited(text);
    if (text === null) sessionStorage.removeItem(storageKey);
    else sessionStorage.setItem(storageKey, text);
  };
  const text = edited ?? original;
  const [checked, setChecked] = useState<BacktestReply>();
  const backtest = useMutation({
    mutationFn: (draft: string) => post<BacktestReply>('rules/backtest', { draft, replaces, filter }),
    onSuccess: setChecked,
  });
  const extensions = useMemo(() => {
    const check = async (view: EditorView): Promise<Diagnostic[]> => {
      const reply = await post<BacktestReply>('rules/backtest', {
        draft: view.state.doc.toString(),
        replaces,
        limit: 0,
      });
      setChecked(reply);
      return reply.problems.filter(({ file }) => file === reply.file).map((problem) => markOf(problem, view));
    };
    return [yaml(), lintGutter(), linter(check, { delay: 400 })];
  }, [replaces]);
  const run = (draft: string): void => void (backtest.isPending || backtest.mutate(draft));

  const tools = (
    <div className="row wrap">
      {picker}
      {text !== original && (
        <button type="button" className="quiet" onClick={() => edit(null)}>
          Reset
        </button>
      )}
      <CopyButton text={text} what="the draft" />
      <button type="button" className="primary" disabled={backtest.isPending} onClick={() => run(text)}>
        <Play /> Backtest <kbd>{RUN_KEYS}</kbd>
      </button>
    </div>
  );
  return (
    <div className="workbench">
      <div className="stack">
        <Panel title="Draft" aside={tools} flush>
          <Editor
            label="Draft rule file"
            value={text}
            extensions={extensions}
            minHeight="320px"
            onChange={edit}
            onRun={run}
          />
        </Panel>
        {checked && checked.problems.length > 0 && (
          <ul className="note problems" data-tone="fail" aria-label="Problems" aria-live="polite">
            {checked.problems.map(({ file, line, column, message }) => (
              <li key={`${file}:${line}:${column} ${message}`}>
                <b>{file === checked.file ? `Line ${line}` : `${file}:${line}`}</b> {message}
              </li>
            ))}
          </ul>
        )}
      </div>
      <div className="loaded" aria-live="polite">
        {backtest.error && <Problem error={backtest.error} />}
        {backtest.isPending ? (
          <div className="skeleton" role="status" aria-label="Backtesting" />
        ) : backtest.data?.report ? (
          <Report
            report={backtest.data.report}
            chosen={backtest.data.chosen}
            draft={backtest.variables}
            isStale={backtest.variables !== text}
          />
        ) : (
          <Empty
            icon={FlaskConical}
            title={backtest.data ? 'The draft has problems to mend first' : 'See what a draft would flag'}
          >
            <p>It runs on the latest 1,000 traces of the time range, beside the rules in force.</p>
            <p>Nothing is saved. To put it in force, copy it into your rule files.</p>
          </Empty>
        )}
      </div>
    </div>
  );
}

function markOf({ line, column, message }: RuleProblem, { state: { doc } }: EditorView): Diagnostic {
  const { from, to } = doc.line(Math.max(1, Math.min(line, doc.lines)));
  return { from: Math.min(from + column - 1, to), to, severity: 'error', message };
}
