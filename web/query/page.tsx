import { SQLDialect, sql as sqlLanguage } from '@codemirror/lang-sql';
import { useQuery } from '@tanstack/react-query';
import { Database, Play } from 'lucide-react';
import { type ReactNode, useEffect, useMemo, useState } from 'react';
import { useLocation, useNavigate } from 'react-router';
import { post, useApi } from '../api/client.js';
import type { QueryResult, QuerySchema } from '../api/types.js';
import { Editor, RUN_KEYS } from '../ui/editor.js';
import { PageHead, Panel } from '../ui/panel.js';
import { Empty, Loaded } from '../ui/states.js';
import { Results } from './results.js';
import './query.css';

const CLICKHOUSE = SQLDialect.define({
  backslashEscapes: true,
  identifierQuotes: '`"',
  keywords:
    'select distinct from where group by order having limit offset with as on using join left inner array union all ' +
    'and or not in is like ilike between case when then else end asc desc interval over partition',
});

export function Component(): ReactNode {
  const navigate = useNavigate();
  // In the fragment, the query can be shared and gone back to, and stays out of proxies' logs.
  const asked = new URLSearchParams(useLocation().hash.slice(1)).get('sql') ?? '';
  const schema = useApi<QuerySchema>('query/schema', {}, { live: false });
  const [edited, setEdited] = useState<string>();
  useEffect(() => setEdited(asked || undefined), [asked]);
  const text = edited ?? schema.data?.examples[0]?.sql ?? '';
  const result = useQuery({
    queryKey: ['query', asked],
    async queryFn() {
      const start = performance.now();
      return { ...(await post<QueryResult>('query', { sql: asked })), ms: performance.now() - start };
    },
    enabled: asked !== '',
    retry: false,
    refetchOnWindowFocus: false,
    gcTime: 0,
  });
  const run = (sql: string): void => {
    setEdited(sql);
    if (sql === asked && sql !== '') void result.refetch();
    else void navigate({ hash: new URLSearchParams({ sql }).toString() }, { preventScrollReset: true });
  };
  const language = useMemo(() => {
    const views = (schema.data?.views ?? []).map(({ name, columns }) => {
      return [name, columns.map((column) => ({ label: column.name, detail: column.type, type: 'property' }))] as const;
    });
    const columns = new Set(views.flatMap(([, own]) => own.map(({ label }) => label)));
    const everyColumn = [...columns].map((label) => ({ label, type: 'property' }));
    return [
      sqlLanguage({ dialect: CLICKHOUSE, schema: Object.fromEntries(views), upperCaseKeywords: true }),
      CLICKHOUSE.language.data.of({ autocomplete: everyColumn }),
    ];
  }, [schema.data]);

  return (
    <div className="page">
      <PageHead title="Query" lead="Read-only ClickHouse SQL on the stored traces." />
      <div className="query-columns">
        <div className="stack">
          <Panel
            title="SQL"
            flush
            aside={
              <button type="button" className="primary" disabled={result.isFetching} onClick={() => run(text)}>
                <Play /> Run <kbd>{RUN_KEYS}</kbd>
              </button>
            }
          >
            <Editor
              label="SQL query"
              value={text}
              extensions={language}
              minHeight="150px"
              onChange={setEdited}
              onRun={run}
            />
          </Panel>
          {asked ? (
            <Loaded query={result}>{(data) => <Results key={asked} result={data} ms={data.ms} />}</Loaded>
          ) : (
            <Empty icon={Database} title="No query has run yet">
              <p>Write one, or choose an example.</p>
            </Empty>
          )}
        </div>
        <aside className="stack" aria-label="Reference">
          <Loaded query={schema}>{(data) => <Reference schema={data} onRun={run} />}</Loaded>
        </aside>
      </div>
    </div>
  );
}

function Reference({ schema, onRun }: { schema: QuerySchema; onRun(sql: string): void }): ReactNode {
  return (
    <>
      <Panel title="Views" flush>
        {schema.views.map(({ name, description, columns }) => (
          <details key={name} className="view">
            <summary>
              <code>{name}</code>
            </summary>
            <p className="muted small">{description}</p>
            <dl className="pairs">
              {columns.map((column) => (
                <div key={column.name}>
                  <dt>
                    <code>{column.name}</code> <span className="muted">{column.type}</span>
                  </dt>
                  <dd className="muted small">{column.description}</dd>
                </div>
              ))}
            </dl>
          </details>
        ))}
      </Panel>
      <Panel title="Examples" flush>
        {schema.examples.map(({ title, sql }) => (
          <button key={title} type="button" className="example" onClick={() => onRun(sql)}>
            {title}
          </button>
        ))}
      </Panel>
    </>
  );
}
