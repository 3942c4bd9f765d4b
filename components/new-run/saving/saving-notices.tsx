import { Check, LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import { dropDraftAction } from "@/app/actions/drafts";
import { dataOf } from "@/components/hooks/use-task";
import { Button } from "@/components/ui/button";
import { DangerDialog } from "@/components/ui/form-dialog";
import { Notice } from "@/components/ui/notice";
import { Time } from "@/components/ui/time";
import type { DraftStart } from "@/lib/server/drafts/start";
import type { Saving } from "./use-saving";

type Props = Saving & Readonly<{ workspace: string; start: DraftStart }>;

function DropButton({ workspace, start: { entry }, saver }: Props): ReactNode {
  return (
    <DangerDialog
      title="Drop the draft"
      description="Its edits, its values and its message are deleted, and the form starts afresh."
      openerLook="quiet"
      submit="Drop it"
      action={async () => ({ data: await saver.endWith(() => dataOf(dropDraftAction({ workspace, entry }))) })}
      goTo={`/workspaces/${workspace}/new${entry && `?${entry}`}`}
    />
  );
}

export function RestoredNotice(props: Props): ReactNode {
  const { saved } = props.start;
  if (!saved) return null;
  return (
    <Notice tone="blue" action={<DropButton {...props} />}>
      <b className="font-semibold">This is your draft,</b> <Time label="saved" at={saved.at} />. It has not been planned
      or applied, and only you see it.
    </Notice>
  );
}

export function SavingProblem({ state, saver }: Saving): ReactNode {
  if (state.kind === "failing")
    return (
      <Notice tone="amber">
        <b className="font-semibold">The draft is not saved.</b> {state.why} Keep this page open: it goes on trying.
      </Notice>
    );
  if (state.kind !== "conflict") return null;
  const choices = (
    <div className="flex flex-wrap gap-2">
      <Button onClick={() => saver.overwrite()}>Keep this page’s</Button>
      <Button onClick={() => location.reload()}>Reload</Button>
    </div>
  );
  return (
    <Notice tone="amber" action={choices}>
      {state.why} What you see here is not saved.
    </Notice>
  );
}

export function SavingState(props: Props): ReactNode {
  const { kind } = props.state;
  if (kind !== "saving" && kind !== "saved") return null;
  return (
    <div className="flex items-center gap-1 text-xs text-muted">
      {kind === "saved" ? <Check /> : <LoaderCircle className="animate-spin" />}
      {kind === "saved" ? "Draft saved" : "Saving…"}
      {!props.start.saved && <DropButton {...props} />}
    </div>
  );
}
