"use client";
import clsx from "clsx";
import { CirclePause, Database, Globe, type LucideIcon, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { AcrossWorkspaces } from "@/components/outputs/across-workspaces";
import type { Place } from "@/components/review/use-place";
import type { Tone } from "@/components/ui/badge";
import type { Impact } from "@/lib/review/summary/impact";
import type { Phrase } from "@/lib/review/summary/phrase";
import type { PlanSummary } from "@/lib/review/summary/summary";

const ICONS: Partial<Record<Impact["topic"], LucideIcon>> = {
  stops: CirclePause,
  data: Database,
  public: Globe,
  undo: Undo2,
};
const TONES: Record<Impact["weight"], Tone> = { none: "grey", some: "amber", grave: "red" };

/** With a `place`, a name selects its change. */
function Words({ phrase, place }: Readonly<{ phrase: Phrase; place?: Place }>): ReactNode {
  return phrase.map((part, index) => {
    if (typeof part === "string") return part;
    const { quoted, address } = part;
    if (!address)
      return (
        <bdi key={index}>
          <AcrossWorkspaces sentence={quoted} />
        </bdi>
      );
    return (
      <bdi key={index} className="font-semibold">
        {place ? (
          <a
            href={`?select=${encodeURIComponent(address)}`}
            onClick={(event) => {
              event.preventDefault();
              place.select(address, "changes");
            }}
            className="underline decoration-edge/40 underline-offset-2 hover:decoration-edge"
          >
            {quoted}
          </a>
        ) : (
          quoted
        )}
      </bdi>
    );
  });
}

/** The children are more items for the list of what the apply will do. */
type Props = Readonly<{ summary: PlanSummary; withImpact: boolean; place?: Place; children?: ReactNode }>;

function ImpactList({ summary: { impact }, place, children }: Omit<Props, "withImpact">): ReactNode {
  const exceptions = impact.filter(({ topic }) => topic === "undo-exception");
  return (
    <ul aria-label="What the apply will do" className="flex flex-wrap gap-x-5 gap-y-0.5 text-sm">
      {impact.map(({ topic, weight, phrase }, index) => {
        const Icon = ICONS[topic];
        return (
          Icon && (
            <li key={index} data-tone={TONES[weight]} className="flex min-w-0 gap-1.5 text-tone">
              <Icon className="mt-px" />
              <span className={clsx("min-w-0", weight !== "none" && "font-medium")}>
                <Words {...{ phrase, place }} />
                {topic === "undo" &&
                  exceptions.map(({ phrase }, index) => (
                    <span key={index}>
                      {" "}
                      <Words {...{ phrase, place }} />
                    </span>
                  ))}
              </span>
            </li>
          )
        );
      })}
      {children}
    </ul>
  );
}

export function Summary({ summary, withImpact, place, children }: Props): ReactNode {
  if (summary.causes.length === 0 && !children) return null;
  return (
    <div className="grid grid-cols-1 gap-1.5 wrap-anywhere">
      <ul aria-label="Summary" className={clsx("grid grid-cols-1 gap-0.5", place && "sm:text-[0.9375rem]")}>
        {summary.causes.map((phrase, index) => (
          <li key={index}>
            <Words {...{ phrase, place }} />
          </li>
        ))}
      </ul>
      {withImpact && <ImpactList {...{ summary, place, children }} />}
    </div>
  );
}
