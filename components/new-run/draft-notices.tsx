import type { ReactNode } from "react";
import { LinkToRun } from "@/components/run/run-link";
import { Notice } from "@/components/ui/notice";
import type { DraftStart } from "@/lib/server/drafts/start";
import type { DraftState } from "./use-draft";

type Props = Readonly<{ start: DraftStart; draft: DraftState; destroys: boolean }>;

/** What planning this would do that its author may not expect. */
export function DraftNotices({ start, draft, destroys }: Props): ReactNode {
  const differences = draft.inspection?.differences;
  const applied = differences?.applied ?? start.applied;
  return (
    <>
      {destroys && (
        <Notice tone="amber">
          This run plans to destroy what the workspace manages. Like any other, it must be approved first.
        </Notice>
      )}
      {applied && applied.number > (start.base?.number ?? 0) && (
        <Notice tone="amber">
          This starts from before <LinkToRun run={applied} />, which is applied now. Planning it may take back what that
          run changed, so check what differs.
        </Notice>
      )}
      {differences?.undoesEdits && (
        <Notice tone="amber">
          These files lack the edits that were made in the browser for <LinkToRun run={differences.applied} />.
        </Notice>
      )}
      {draft.lostVarFiles.length > 0 && (
        <Notice tone="amber">
          These files have no {draft.lostVarFiles.join(" or ")}, which was in use. Check the variables before you plan.
        </Notice>
      )}
    </>
  );
}
