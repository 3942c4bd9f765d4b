import type { ReactNode } from "react";
import { LinkToRun } from "@/components/run/run-link";
import { Notice } from "@/components/ui/notice";
import { plural } from "@/components/ui/plural";
import type { PlanOptions } from "@/lib/engine/types";
import type { Lineage } from "@/lib/server/runs/lineage";

const optionSentences = ({ mode, refresh, targets, excludes, replaces, keepsToState }: PlanOptions): string[] =>
  [
    mode === "destroy" &&
      `This plan destroys ${targets.length + excludes.length > 0 ? "part of what" : "everything that"} the workspace manages.`,
    mode === "refresh-only" && "This plan only brings state up to date with the host, and changes nothing there.",
    !refresh && "It did not look at the host, so it may miss drift.",
    targets.length > 0 && `It is limited to ${targets.join(", ")} and what that needs.`,
    excludes.length > 0 && `It leaves out ${excludes.join(", ")} and what needs that.`,
    !!keepsToState && "It keeps to what state has, and leaves out whatever of its files was never applied.",
    replaces.length > 0 && `It was asked to replace ${replaces.join(", ")}.`,
  ].filter((sentence) => sentence !== false);

export function OptionsNotice({
  options,
  leftOut,
}: Readonly<{ options: PlanOptions; leftOut: Lineage["leftOut"] }>): ReactNode {
  const sentences = optionSentences(options);
  if (sentences.length === 0) return null;
  return (
    <Notice tone="blue">
      {sentences.join(" ")}
      {!!leftOut?.count && (
        <p className="mt-0.5">
          Left out:{" "}
          {leftOut.of ? (
            <>
              {plural(leftOut.count, "change")} of <LinkToRun run={leftOut.of} />
            </>
          ) : (
            plural(leftOut.count, "block")
          )}
          , <span className="font-mono text-xs">{leftOut.some.join(", ")}</span>
          {leftOut.count > leftOut.some.length && " and more"}.
        </p>
      )}
    </Notice>
  );
}
