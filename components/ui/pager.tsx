import type { ReactNode } from "react";
import { ButtonLink } from "./link";

type Props = Readonly<{
  page: number;
  hasMore: boolean;
  /** The list is not in order of time. */
  isTimeless?: boolean;
  /** The rest of the page's query. */ query?: Readonly<Record<string, string | undefined>>;
}>;

export function Pager({ page, hasMore, isTimeless, query }: Props): ReactNode {
  if (page === 1 && !hasMore) return null;
  const link = (to: number, label: string): ReactNode => (
    <ButtonLink href={{ query: { ...query, page: to } }}>{label}</ButtonLink>
  );
  return (
    <nav aria-label="Pages" className="flex justify-center gap-2">
      {page > 1 && link(page - 1, isTimeless ? "Previous" : "Newer")}
      {hasMore && link(page + 1, isTimeless ? "Next" : "Older")}
    </nav>
  );
}
