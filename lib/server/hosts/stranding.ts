import type { Footprint } from "./footprints";

type Reach = Readonly<{ address: string; guests: readonly string[] }>;

/** The footprints that this edit of their host puts out of their workspaces' reach. The form asks this too. */
export const strandedByEdit = (
  old: Reach & Readonly<{ workspaces: readonly string[] }>,
  edited: Reach,
  footprints: readonly Footprint[],
): Footprint[] =>
  footprints.filter(
    ({ workspace }) =>
      old.address !== edited.address ||
      (old.guests.includes(workspace) && !edited.guests.includes(workspace) && !old.workspaces.includes(workspace)),
  );
