"use client";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { setRetentionAction } from "@/app/actions/retention";
import { ActionForm } from "@/components/ui/action-form";
import { Checkbox, Input } from "@/components/ui/fields";
import type { RetentionView } from "@/lib/server/retention/settings";

export function RetentionForm({ isOn, runDays, blobHours, version }: RetentionView): ReactNode {
  return (
    <div className="p-4">
      <ActionForm
        action={setRetentionAction}
        version={version}
        submit="Save retention"
        onDone={() => toast.success("Saved.")}
      >
        <Checkbox
          name="isOn"
          label="Delete what is old and was never applied"
          hint="It cannot be brought back, except from a backup."
          defaultChecked={isOn}
        />
        <div className="grid grid-cols-1 gap-4 sm:grid-cols-2">
          <Input
            name="runDays"
            label="Days to keep a run’s files and log"
            hint="For a run that failed to plan, was discarded, went stale or was plan-only. Its plan and comments stay."
            inputMode="numeric"
            defaultValue={runDays}
            required
            className="max-w-32"
          />
          <Input
            name="blobHours"
            label="Hours to keep unused data"
            hint="What no run, upload or state version has any more is deleted after this long, and its space is freed."
            inputMode="numeric"
            defaultValue={blobHours}
            required
            className="max-w-32"
          />
        </div>
      </ActionForm>
    </div>
  );
}
