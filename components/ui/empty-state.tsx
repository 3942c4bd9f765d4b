import type { ReactNode } from "react";

export function EmptyState({
  title,
  action,
  children,
}: Readonly<{ title: string; action?: ReactNode; children: ReactNode }>): ReactNode {
  return (
    <div className="mx-auto grid max-w-md justify-items-center gap-1 px-6 py-14 text-center">
      <h2 className="font-semibold">{title}</h2>
      <p className="text-muted">{children}</p>
      {action && <div className="mt-3">{action}</div>}
    </div>
  );
}
