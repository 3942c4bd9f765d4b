import type { Holding } from "./holdings";

type Reach = Readonly<{ address: string; guests: readonly string[] }>;

/** Those of a host's holdings that this edit of it puts out of their workspaces' reach. The form asks this too. */
export const strandedByEdit = (
  old: Reach & Readonly<{ workspaces: readonly string[] }>,
  edited: Reach,
  holdings: readonly Holding[],
): Holding[] =>
  holdings.filter(
    ({ workspace }) =>
      old.address !== edited.address ||
      (old.guests.includes(workspace) && !edited.guests.includes(workspace) && !old.workspaces.includes(workspace)),
  );
