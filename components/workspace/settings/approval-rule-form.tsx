"use client";
import { type FormEvent, type ReactNode, useState } from "react";
import { setApprovalRuleAction } from "@/app/actions/workspace-settings";
import { Checkbox, Input } from "@/components/ui/fields";
import { Notice } from "@/components/ui/notice";
import { plural } from "@/components/ui/plural";
import { allows } from "@/lib/server/access/permissions";
import type { ApprovalRule } from "@/lib/server/gate/approval-rule";
import type { Person } from "@/lib/server/workspaces/settings";
import { howManyCanApprove } from "./approvers";
import { type FormProps, SettingsForm } from "./settings-forms";

const COUNTS = [
  ["approvals", "Approvals needed", "Each from a different person."],
  ["destructiveApprovals", "If it destroys or replaces", "The highest number that applies counts."],
  ["dangerApprovals", "If it has a danger finding", "It erases data, or exposes the host."],
] as const;

const isApprover = ({ roleHere = "viewer" }: Person): boolean => allows(roleHere, "run.approve");

function whyUnable(person: Person): string | undefined {
  if (person.disabled) return "Cannot approve: the account is disabled.";
  if (!isApprover(person)) return "Cannot approve: not an approver here.";
  return person.invited ? "Cannot approve yet: has never signed in." : undefined;
}

export function ApprovalRuleForm({
  people,
  rule,
  ...form
}: FormProps & Readonly<{ people: readonly Person[]; rule: ApprovalRule }>): ReactNode {
  const [listed, setListed] = useState(rule.approverIds);
  const [needed, setNeeded] = useState(Math.max(...COUNTS.map(([name]) => rule[name])));
  const recount = ({ target }: FormEvent): void => {
    const fields = new FormData((target as HTMLInputElement).form!);
    setNeeded(Math.max(...COUNTS.map(([name]) => Number(fields.get(name)))));
  };
  // Whoever is on the list must show, or saving would take them off it.
  const shown = people.filter(
    (person) => (isApprover(person) && !person.disabled) || [...rule.approverIds, ...listed].includes(person.id),
  );
  const able = people.filter((person) => !whyUnable(person) && (listed.length === 0 || listed.includes(person.id)));
  return (
    <SettingsForm {...form} action={setApprovalRuleAction} submit="Save rule">
      <div className="grid gap-4 sm:grid-cols-2" onChange={recount}>
        {COUNTS.map(([name, label, hint]) => (
          <Input
            key={name}
            type="number"
            {...{ name, label, hint }}
            min={1}
            max={20}
            defaultValue={rule[name]}
            required
          />
        ))}
        <Input
          name="expiryHours"
          type="number"
          label="Approvals expire after"
          hint="In hours. Leave it empty for never."
          min={0.01}
          step="any"
          defaultValue={rule.expiryHours ?? ""}
        />
      </div>
      <Checkbox
        name="applyOnLastApproval"
        label="The last approval starts the apply"
        defaultChecked={rule.applyOnLastApproval}
      />
      <Checkbox
        name="authorsMayApprove"
        label="Authors may approve their own runs"
        hint="Otherwise they may only while too few others could."
        defaultChecked={rule.authorsMayApprove}
      />
      <fieldset className="grid gap-2">
        <legend className="text-sm font-medium">Count only these people</legend>
        <p className="text-xs text-muted">With no one ticked, every approver counts.</p>
        {shown.map((person) => (
          <Checkbox
            key={person.id}
            name="approverIds"
            value={person.id}
            label={person.email}
            hint={whyUnable(person)}
            checked={listed.includes(person.id)}
            onValue={(counts) => setListed(counts ? [...listed, person.id] : listed.filter((id) => id !== person.id))}
          />
        ))}
      </fieldset>
      <div aria-live="polite" className="empty:hidden">
        {able.length < needed && (
          <Notice tone="amber">
            Under this rule a plan can need {plural(needed, "approval")}, and {howManyCanApprove(able.length)}.
          </Notice>
        )}
      </div>
    </SettingsForm>
  );
}
