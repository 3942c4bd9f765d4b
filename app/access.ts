import { headers } from "next/headers";
import { notFound, redirect } from "next/navigation";
import { cache } from "react";
import { type Actor, authorize, type Grant, type Target } from "@/lib/server/access/authorize";
import { PATH_HEADER } from "@/lib/server/access/headers";
import { sessionActor } from "@/lib/server/access/identify";
import type { Permission } from "@/lib/server/access/permissions";
import { Refusal } from "@/lib/server/errors";
import { changeVersion } from "@/lib/server/health/change-version";

export const currentActor = cache(async (): Promise<Actor | undefined> => sessionActor(await headers()));

/** Turns a service's refusal into the page for it. No page links to what its reader may not see. */
export async function orNotFound<Result>(work: Promise<Result>): Promise<Result> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof Refusal) notFound();
    throw error;
  }
}

/** Every page starts with this. A layout's check is not enough, as Next can render a page without its layout. */
export async function authorizePage<P extends Permission>(permission: P, target: Target<P>): Promise<Grant<P>> {
  const actor = await currentActor();
  if (actor) return orNotFound(authorize(actor, permission, target));
  const path = (await headers()).get(PATH_HEADER)?.replace(/[?&]_rsc=[^&]*/, "") ?? "/";
  redirect(path === "/" ? "/sign-in" : `/sign-in?next=${encodeURIComponent(path)}`);
}

/** For a workspace's page that has `KeepLive`. A grant holds the workspace's serial, so it too is read after the version. */
export async function authorizeLivePage(
  target: Target<"workspace.read">,
): Promise<Readonly<{ grant: Grant<"workspace.read">; version: string }>> {
  const version = await changeVersion(await authorizePage("server.read", {}));
  return { grant: await authorizePage("workspace.read", target), version };
}
