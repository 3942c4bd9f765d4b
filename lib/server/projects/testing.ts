import { authorize } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { newWorkspace } from "@/lib/server/testing";
import { createProject, projectFormSchema } from "./projects";
import { promote } from "./promotion";

export const asAdmin = (admin) => authorize(admin, "server.settings", {});

export const rowOf = (name) => db().workspace.findUniqueOrThrow({ where: { name } });

export const idsOf = (...names) => Promise.all(names.map(async (name) => (await rowOf(name)).id));

/** A project of two new workspaces. */
export async function newProject(admin, promotedNames = "tag") {
  const [staging, prod] = [await newWorkspace(admin), await newWorkspace(admin)];
  const form = { name: `Project of ${prod}`, workspaceIds: await idsOf(staging, prod), promotedNames };
  const { id } = await createProject(await asAdmin(admin), projectFormSchema.parse(form));
  return { id, form, staging, prod };
}

export const promoteTo = async (actor, workspace, serial?) =>
  promote(await authorize(actor, "workspace.plan", { workspace }), serial);

export const limit = (name, members = []) =>
  db().workspace.update({
    where: { name },
    data: { restricted: true, members: { create: members.map(([{ id: userId }, role]) => ({ userId, role })) } },
  });

/** Each variable's text and origin, by its name. */
export const valuesOf = ({ variables }) =>
  Object.fromEntries(variables.map(({ name, text, origin }) => [name, `${text ?? "hidden"} from ${origin}`]));
