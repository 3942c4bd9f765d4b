"use client";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { changePasswordAction } from "@/app/actions/account";
import { Input } from "@/components/ui/fields";
import { FormDialog } from "@/components/ui/form-dialog";

export function ChangePassword(): ReactNode {
  return (
    <FormDialog
      opener="Change password"
      title="Change your password"
      description="This signs you out everywhere else. Your API tokens keep working."
      action={changePasswordAction}
      submit="Save password"
      onDone={() => toast.success("Your password is changed.")}
    >
      <Input name="current" type="password" label="Current password" autoComplete="current-password" required />
      <Input
        name="password"
        type="password"
        label="New password"
        hint="At least 8 characters."
        autoComplete="new-password"
        minLength={8}
        required
      />
    </FormDialog>
  );
}
