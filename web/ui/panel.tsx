import type { ReactNode } from 'react';

/** `flush` content, such as a table, runs to the panel's edges. */
export function Panel(props: { title: string; aside?: ReactNode; flush?: boolean; children: ReactNode }): ReactNode {
  return (
    <section className="panel" aria-label={props.title}>
      <header>
        <h2>{props.title}</h2>
        {props.aside}
      </header>
      <div className={props.flush ? 'flush' : 'padded'}>{props.children}</div>
    </section>
  );
}

export function PageHead(props: { title: string; lead?: ReactNode; children?: ReactNode }): ReactNode {
  return (
    <div className="page-head">
      <title>{`${props.title} · tracegrade`}</title>
      <div>
        <h1>{props.title}</h1>
        {props.lead && <p className="muted">{props.lead}</p>}
      </div>
      <div className="row wrap">{props.children}</div>
    </div>
  );
}

/** A heading that starts with `#` is over numbers. */
export function Table({ head, children }: { head: string[]; children: ReactNode }): ReactNode {
  return (
    <table>
      <thead>
        <tr>
          {head.map((name) => (
            <th key={name} className={name.startsWith('#') ? 'number' : undefined}>
              {name.replace(/^#/, '')}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  );
}
