import type { ReactNode } from "react";

type Props = Readonly<{ title: ReactNode; badge?: ReactNode; detail?: ReactNode; children?: ReactNode }>;

/** The children are the row's buttons. */
export function ListRow({ title, badge, detail, children }: Props): ReactNode {
  return (
    <li className="flex flex-wrap items-center gap-x-4 gap-y-2 px-4 py-3">
      <div className="min-w-0 flex-1 basis-52 wrap-anywhere">
        <div className="flex flex-wrap items-center gap-x-2 font-medium">
          {title} {badge}
        </div>
        <div className="text-sm text-muted">{detail}</div>
      </div>
      <div className="flex flex-wrap gap-2">{children}</div>
    </li>
  );
}
