/** The roles that someone can have in just one workspace. */
export const memberRoles = ["viewer", "planner", "approver"] as const;
export const roles = [...memberRoles, "admin"] as const;
export type Role = (typeof roles)[number];

type Rule = Readonly<{ role: Role; to: string; inPerson?: true }>;

/**
 * Everything that anyone can do, and the lowest role that may. A `workspace.` or `run.` permission goes by the role in
 * that workspace. `inPerson` ones need a signed-in person, and are refused to API tokens and to Plandock itself.
 */
export const permissions = {
  "server.read": { role: "viewer", to: "use Plandock" },
  "server.own-account": { role: "viewer", to: "manage your account", inPerson: true },
  "server.check-updates": { role: "planner", to: "look for image updates" },
  "server.create-workspace": { role: "admin", to: "create a workspace" },
  "server.people": { role: "admin", to: "manage people", inPerson: true },
  "server.settings": { role: "admin", to: "change the server's settings", inPerson: true },
  "server.policies": { role: "admin", to: "change policies and freezes", inPerson: true },
  "server.audit": { role: "admin", to: "read the audit log" },

  "workspace.read": { role: "viewer", to: "see this workspace" },
  "workspace.plan": { role: "planner", to: "upload and plan" },
  "workspace.read-logs": { role: "approver", to: "read a container's log" },
  "workspace.restart": { role: "approver", to: "restart a container" },
  "workspace.reveal": { role: "approver", to: "reveal a secret", inPerson: true },
  "workspace.snapshot": { role: "approver", to: "take or delete a snapshot" },
  "workspace.adopt": { role: "approver", to: "adopt what runs on a host" },
  "workspace.variables": { role: "approver", to: "edit variables" },
  "workspace.lock": { role: "approver", to: "lock or unlock a workspace" },
  "workspace.settings": { role: "admin", to: "change a workspace's settings", inPerson: true },
  "workspace.except": { role: "admin", to: "grant or revoke an exception from a rule", inPerson: true },
  "workspace.download-state": { role: "admin", to: "download state" },

  "run.read": { role: "viewer", to: "see this run" },
  "run.download": { role: "planner", to: "download a run's files" },
  "run.plan-again": { role: "planner", to: "plan again" },
  "run.comment": { role: "planner", to: "comment" },
  "run.discard": { role: "planner", to: "discard a run" },
  "run.approve": { role: "approver", to: "approve or request changes", inPerson: true },
  "run.read-logs": { role: "approver", to: "read a container's log" },
  "run.apply": { role: "approver", to: "apply" },
  "run.cancel": { role: "approver", to: "cancel an apply" },
  "run.decide": { role: "approver", to: "keep or undo a release" },
  "run.dismiss": { role: "admin", to: "dismiss a request for changes", inPerson: true },
  "run.purge": { role: "admin", to: "purge a run", inPerson: true },
} as const satisfies Record<string, Rule>;

export type Permission = keyof typeof permissions;
export type RunPermission = Extract<Permission, `run.${string}`>;
export type WorkspacePermission = Extract<Permission, `workspace.${string}`> | RunPermission;

export const allows = (role: Role, permission: Permission): boolean =>
  roles.indexOf(role) >= roles.indexOf(permissions[permission].role);

export const lowerRole = (one: Role, other: Role): Role => (roles.indexOf(one) < roles.indexOf(other) ? one : other);

type Membership = Readonly<{ restricted: boolean; members: readonly Readonly<{ userId: string; role: Role }>[] }>;

/** Undefined for someone who may not know that the workspace exists. Admins are admins everywhere. */
export function roleIn(
  { restricted, members }: Membership,
  person: Readonly<{ id: string; role: Role }>,
): Role | undefined {
  return !restricted || person.role === "admin"
    ? person.role
    : members.find(({ userId }) => userId === person.id)?.role;
}
