import type { ReactNode } from "react";
import { Select } from "@/components/ui/fields";
import { type Role, roles } from "@/lib/server/access/permissions";

const MEANINGS: Record<Role, string> = {
  viewer: "Viewer: reads",
  planner: "Planner: also uploads and plans",
  approver: "Approver: also approves and applies",
  admin: "Admin: also manages people and settings",
};

type Props = Readonly<{ initial: Role; choices?: readonly Role[]; hint?: string }>;

export function RoleSelect({ initial, choices = roles, hint }: Props): ReactNode {
  return (
    <Select name="role" label="Role" hint={hint} defaultValue={initial}>
      {choices.map((role) => (
        <option key={role} value={role}>
          {MEANINGS[role]}
        </option>
      ))}
    </Select>
  );
}
