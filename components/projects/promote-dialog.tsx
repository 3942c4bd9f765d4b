import { ArrowRight } from "lucide-react";
import type { ReactNode } from "react";
import { promoteAction } from "@/app/actions/projects";
import { VariableStart } from "@/components/diff/value";
import { LinkToRun } from "@/components/run/run-link";
import { Notice } from "@/components/ui/notice";
import { RunDialog } from "@/components/workspace/run-starters";
import { listed } from "@/lib/review/findings/detector";
import type { Column } from "@/lib/server/projects/comparison";

export function PromoteDialog({ name, health, next }: Column): ReactNode {
  if (!next) return null;
  const { offer } = next;
  if ("whyNot" in offer) return <p className="text-xs text-muted">Cannot be promoted: {offer.whyNot}</p>;
  const part = (term: string, detail: ReactNode): ReactNode => (
    <div>
      <dt className="font-medium">{term}</dt>
      <dd className="wrap-anywhere text-muted">{detail}</dd>
    </div>
  );
  return (
    <RunDialog
      opener={
        <>
          <span className="truncate">Promote to {next.name}</span> <ArrowRight />
        </>
      }
      openerLook="primary"
      title={`Promote ${name} to ${next.name}`}
      description={`This makes a plan in ${next.name}, which needs approval there like any other. It replaces a promotion that still waits.`}
      action={promoteAction}
      input={{ workspace: next.name, serial: offer.serial }}
      submit="Plan the promotion"
    >
      {health.status === "degraded" && <Notice tone="amber">{name} has a problem now.</Notice>}
      <dl className="grid grid-cols-1 gap-2.5 text-sm">
        {part(
          "Files",
          <>
            Those of <LinkToRun run={offer.run} /> in {name}
            {offer.branch && `, which the branch of ${next.name} has too`}. Variable files stay behind.
          </>,
        )}
        {offer.images.length > 0 && part(`Images, by the digests that ${name} runs`, listed(offer.images))}
        {part(
          "Variables",
          <>
            {offer.values.map((value) => (
              <span key={value.name} className="line-clamp-3 font-mono text-xs leading-5 text-ink">
                {value.name} = <VariableStart {...value} />
              </span>
            ))}
            {next.name} keeps {offer.values.length > 0 ? "its own for the rest" : "all of its own"}.
            {offer.secretNames.length > 0 &&
              ` That includes ${listed(offer.secretNames)}, as a secret is never promoted.`}
          </>,
        )}
      </dl>
    </RunDialog>
  );
}
