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
  const options = choices.map((role) => [role, MEANINGS[role]] as const);
  return <Select name="role" label="Role" hint={hint} options={options} defaultValue={initial} />;
}
