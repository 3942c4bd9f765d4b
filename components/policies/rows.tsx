import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { ButtonLink, Link } from "@/components/ui/link";
import { ListRow } from "@/components/ui/list-row";
import { resourcesHref } from "@/components/workspace/links";
import type { Breaches, BreachListing } from "@/lib/server/policies/breaches";
import type { ExceptionListing } from "@/lib/server/policies/exceptions";
import { ExceptionText, GrantException, RevokeException } from "./exceptions";
import { LevelBadge } from "./level-badge";

export function RuleFilter({ counts, chosen }: Readonly<{ counts: Breaches["counts"]; chosen?: string }>): ReactNode {
  if (counts.length < 2 && !chosen) return null;
  const link = (rule: string | undefined, count: number): ReactNode => (
    <ButtonLink
      key={rule ?? ""}
      href={{ pathname: "/policies", query: rule ? { rule } : {} }}
      look={rule === chosen ? "plain" : "quiet"}
      aria-current={rule === chosen ? "true" : undefined}
    >
      {rule ?? "All rules"} <Badge>{count}</Badge>
    </ButtonLink>
  );
  const total = counts.reduce((sum, [, count]) => sum + count, 0);
  return (
    <nav aria-label="Rules" className="flex flex-wrap gap-1">
      {[link(undefined, total), ...counts.map(([rule, count]) => link(rule, count))]}
    </nav>
  );
}

export function BreachRow({ breach, mayExcept }: Readonly<{ breach: BreachListing; mayExcept: boolean }>): ReactNode {
  const { workspace, address, rule, blocks, message, fix, exception } = breach;
  return (
    <ListRow
      title={
        <Link href={resourcesHref(workspace, { address })} className="hover:underline">
          {workspace} › <span className="font-mono text-sm">{address}</span>
        </Link>
      }
      badge={exception ? <Badge>Excepted</Badge> : <LevelBadge blocks={blocks} />}
      detail={
        <>
          <span className="text-ink">{message}</span> {fix} <span className="font-mono text-xs">{rule}</span>
          {exception && (
            <p>
              <ExceptionText exception={exception} />
            </p>
          )}
        </>
      }
    >
      {mayExcept && blocks && !exception && <GrantException {...{ workspace, rule }} addresses={[address]} />}
    </ListRow>
  );
}

export function ExceptionRow({
  exception,
  mayExcept,
}: Readonly<{ exception: ExceptionListing; mayExcept: boolean }>): ReactNode {
  const { id, workspace, run, rule } = exception;
  return (
    <ListRow
      title={
        <Link href={run ? `/runs/${run.id}` : `/workspaces/${workspace}`} className="hover:underline">
          {workspace}
          {run && ` › Run ${run.number}`}
        </Link>
      }
      badge={<span className="font-mono text-xs font-normal text-muted">{rule}</span>}
      detail={<ExceptionText exception={exception} />}
    >
      {mayExcept && <RevokeException {...{ workspace, id }} />}
    </ListRow>
  );
}
