import { EXCLUSIVE_TYPES, type ExclusiveType } from "@/lib/providers/docker/ownership/names";
import { findClashes, type Rival } from "@/lib/review/findings/claims";
import { type Context, type Detection, type Detector, textAt } from "@/lib/review/findings/detector";

const FIXES: Record<Rival["kind"], string> = {
  host: "Choose another name, remove the object that has this one, or import it.",
  stranger: "Choose another name.",
  plan: "Give each a name of its own.",
  old: "Give each new object a new name, or remove create_before_destroy from it and from what depends on it.",
};

const claimTo = (name: string | undefined): Readonly<{ key: string }>[] =>
  name ? [{ key: name.replace(/^\//, "") }] : [];

async function ofType(context: Context, type: ExclusiveType): Promise<Detection[]> {
  const clashes = await findClashes(context, {
    types: [type],
    planned: (_, resource) => claimTo(textAt(resource, "name")),
    onHost: ({ name }) => claimTo(name),
  });
  return clashes.map(({ change, rival }) => {
    const message = `The name ${context.mention(change.after, "name")} is taken by ${rival.name}.`;
    const detection = { about: [change], at: "name", message, fix: FIXES[rival.kind] };
    if (type !== "docker_volume" || rival.kind === "old" || rival.kind === "stranger") return detection;
    return {
      ...detection,
      severity: "warning",
      message: `${message} Docker will hand over that volume, and a later destroy will erase its data.`,
    };
  });
}

export const nameConflict: Detector = {
  code: "name-conflict",
  severity: "error",
  inspect: async (context) => (await Promise.all(EXCLUSIVE_TYPES.map((type) => ofType(context, type)))).flat(),
};
