import type { ReactNode } from "react";
import { Notice } from "@/components/ui/notice";
import type { Relation } from "@/lib/server/outputs/standing";
import { OtherWorkspace, OutputNames } from "./names";

/** What a workspace's applied configuration has from others, and would not get again. */
export function BehindNotices({ sources }: Readonly<{ sources: readonly Relation[] }>): ReactNode {
  return sources.map(({ name, share, standing }, index) => {
    if (!standing || (share && standing.changed.length === 0)) return null;
    return (
      <Notice key={index} tone="amber">
        {share ? (
          <>
            Since the last apply here, <OtherWorkspace name={name} /> has changed its{" "}
            {standing.changed.length > 1 ? "outputs" : "output"} <OutputNames names={standing.changed} />. The next
            apply brings this workspace up to date.
          </>
        ) : (
          <>
            What is applied here reads the outputs of <OtherWorkspace name={name} />, which no longer shares them. Plans
            fail until an admin shares them again, or the configuration stops reading them.
          </>
        )}
      </Notice>
    );
  });
}
