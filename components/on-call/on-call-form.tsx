"use client";
import type { ReactNode } from "react";
import { setOnCallSettingsAction } from "@/app/actions/on-call";
import { Checkbox } from "@/components/ui/fields";
import { type FormProps, SettingsForm } from "@/components/workspace/settings/settings-forms";

type Props = FormProps & Readonly<{ allowsEmergencyRollback: boolean; allowsReveal: boolean }>;

export function OnCallForm({ allowsEmergencyRollback, allowsReveal, ...form }: Props): ReactNode {
  return (
    <SettingsForm {...form} action={setOnCallSettingsAction} submit="Save on-call settings">
      <Checkbox
        name="allowsEmergencyRollback"
        label="Allow an emergency rollback"
        hint="One approver may go back, alone and with a reason, to a version that was approved here, if that erases no data."
        defaultChecked={allowsEmergencyRollback}
      />
      <Checkbox
        name="allowsReveal"
        label="Let approvers reveal a secret"
        hint="One sensitive output or attribute at a time, each recorded in the audit log. Admins always may."
        defaultChecked={allowsReveal}
      />
    </SettingsForm>
  );
}
