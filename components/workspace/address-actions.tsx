import type { ReactNode } from "react";
import { changeAddressAction } from "@/app/actions/history";
import { Input } from "@/components/ui/fields";
import { RunDialog } from "./run-starters";

export function AddressActions({ workspace, address }: Readonly<{ workspace: string; address: string }>): ReactNode {
  return (
    <div className="flex flex-wrap gap-2">
      <RunDialog
        opener="Replace…"
        title="Replace this resource"
        description="This plans the last applied files, with this resource destroyed and made again. Like any run, it must be approved first."
        action={changeAddressAction}
        input={{ workspace, kind: "replace", address }}
        submit="Plan the replacement"
      />
      <RunDialog
        opener="Move…"
        title="Move it to another address"
        description="This makes a run that changes only state. Give it the new address in the configuration too, or the next plan will destroy it."
        action={changeAddressAction}
        input={{ workspace, kind: "move", address }}
        submit="Plan the move"
      >
        <Input name="to" label="New address" defaultValue={address} code required />
      </RunDialog>
      <RunDialog
        opener="Forget…"
        title="Forget this resource"
        description="This makes a run that takes it out of state, and leaves it on the host. Take it out of the configuration too, or the next plan will try to make it again."
        action={changeAddressAction}
        input={{ workspace, kind: "forget", address }}
        submit="Plan to forget it"
      />
    </div>
  );
}
