import type { ReactNode } from "react";
import { TroubleBadge } from "@/components/health/badges";
import { Badge } from "@/components/ui/badge";
import { resourcesHref } from "@/components/workspace/links";
import type { Hit, HitFact } from "@/lib/server/search/search";

export const SEARCH_HINT = "Address, type, name, Docker id, image, port or problem";

export const hitHref = ({ workspace, key }: Hit): string => resourcesHref(workspace, { address: key });

const shortened = ({ label, text }: HitFact): string =>
  label === "id" || label === "image" ? text.replace(/^(?:sha256:)?([0-9a-f]{12})[0-9a-f]{52}$/, "$1") : text;

export function HitSummary({
  hit: { workspace, key, facts, problem, goneAt, movedTo },
}: Readonly<{ hit: Hit }>): ReactNode {
  return (
    <span className="flex items-center gap-3">
      <span className="min-w-0 flex-1 wrap-anywhere">
        <span className="block text-sm">
          <span className="font-semibold">{workspace}</span> <span className="text-muted">›</span>{" "}
          <span className="font-mono">{key}</span>
        </span>
        <span className="block text-xs text-muted">
          {facts.map((fact) => `${fact.label} ${shortened(fact)}`).join(" · ")}
        </span>
      </span>
      {problem && <TroubleBadge problem={problem} stale={false} />}
      {goneAt !== null && (
        <Badge>
          {movedTo ? "moved" : "gone"} in version {goneAt}
        </Badge>
      )}
    </span>
  );
}
