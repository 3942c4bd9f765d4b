import type { ReactNode } from "react";

type Props = Readonly<{ title: ReactNode; description?: ReactNode; actions?: ReactNode; children: ReactNode }>;

export function Page({ title, description, actions, children }: Props): ReactNode {
  return (
    <div className="mx-auto grid w-full max-w-6xl grid-cols-1 gap-5 px-4 py-6">
      <header className="flex flex-wrap items-center gap-2">
        <div className="mr-auto min-w-0">
          <h1 className="flex flex-wrap items-center gap-2 text-xl font-semibold wrap-anywhere">{title}</h1>
          {description && <p className="mt-0.5 text-muted">{description}</p>}
        </div>
        {actions}
      </header>
      {children}
    </div>
  );
}

/** A titled card. Its content brings its own padding, so that a list can run from edge to edge. */
export function Section({ title, description, actions, children }: Props): ReactNode {
  return (
    <section className="card min-w-0 overflow-clip">
      <header className="flex flex-wrap items-center gap-2 border-b px-4 py-2.5">
        <div className="min-w-0 flex-1 basis-40">
          <h2 className="font-semibold wrap-anywhere">{title}</h2>
          {description && <p className="text-sm text-muted">{description}</p>}
        </div>
        {actions}
      </header>
      {children}
    </section>
  );
}
