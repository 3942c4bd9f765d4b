"use client";
import { type ReactNode, useId, useState } from "react";
import { grantExceptionAction, revokeExceptionAction } from "@/app/actions/policies";
import { Input, Select, Textarea } from "@/components/ui/fields";
import { FormDialog } from "@/components/ui/form-dialog";
import type { ExceptionView } from "@/lib/server/policies/exceptions";

const MOST_SUGGESTED = 200;

/** With `runId`, it may be for that run. `addresses` are those that break the rule. */
type Props = Readonly<{ workspace: string; rule: string; addresses: readonly string[]; runId?: string }>;

function Fields({ addresses, runId }: Props): ReactNode {
  const [covers, setCovers] = useState(runId ? "run" : "address");
  const list = useId();
  return (
    <>
      <input type="hidden" name="runId" value={runId ?? ""} />
      {runId && addresses.length > 0 ? (
        <Select
          name="covers"
          label="It covers"
          value={covers}
          onValue={setCovers}
          options={[
            ["run", "This run only"],
            ["address", "One address, until a date"],
          ]}
        />
      ) : (
        <input type="hidden" name="covers" value={covers} />
      )}
      {covers === "address" && (
        <>
          <Input
            code
            name="address"
            label="Address"
            list={list}
            defaultValue={addresses[0]}
            required
            hint="Without a key in brackets, it covers every instance."
          />
          <datalist id={list}>
            {addresses.slice(0, MOST_SUGGESTED).map((address) => (
              <option key={address} value={address} />
            ))}
          </datalist>
          <Input type="date" name="until" label="Last day" hint="It ends with that day, in UTC." required />
        </>
      )}
      <Textarea name="reason" label="Reason" required className="min-h-16" />
    </>
  );
}

export function GrantException(props: Props): ReactNode {
  const { workspace, rule } = props;
  return (
    <FormDialog
      opener="Make an exception…"
      title="Make an exception"
      description={`The rule ${rule} then does not block it in ${workspace}. Approvers see your reason, and the audit log keeps it.`}
      action={grantExceptionAction}
      input={{ workspace, rule }}
      submit="Grant exception"
    >
      <Fields {...props} />
    </FormDialog>
  );
}

export function RevokeException({ workspace, id }: Readonly<{ workspace: string; id: number }>): ReactNode {
  return (
    <FormDialog
      opener="Revoke…"
      title="Revoke the exception"
      description="The rule blocks again at once, waiting plans too. An apply that has begun goes on."
      action={revokeExceptionAction}
      input={{ workspace, id }}
      look="danger"
      submit="Revoke exception"
    />
  );
}

export function ExceptionText({ exception }: Readonly<{ exception: ExceptionView }>): ReactNode {
  const { grantedBy, address, until, reason } = exception;
  return (
    <>
      {grantedBy} made an exception for{" "}
      {address ? (
        <>
          <code className="text-xs">{address}</code> through {until}
        </>
      ) : (
        "this run"
      )}
      : {reason}
    </>
  );
}
