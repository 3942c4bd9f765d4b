import type { Footprint } from "./footprints";

type Reach = Readonly<{ address: string; guests: readonly string[] }>;

/** The footprints that this edit of their host puts out of their workspaces' reach. The form asks this too. */
export const strandedByEdit = (old: Reach, edited: Reach, footprints: readonly Footprint[]): Footprint[] =>
  footprints.filter(
    ({ workspace, isOwnHost }) =>
      old.address !== edited.address ||
      (old.guests.includes(workspace) && !edited.guests.includes(workspace) && !isOwnHost),
  );

const MOST_NAMED = 10;

/** A sentence for each of the first few, and one for the rest. */
export function summariesOf(footprints: readonly Footprint[]): string[] {
  const summaries = footprints.map(({ summary }) => summary);
  if (summaries.length <= MOST_NAMED + 1) return summaries;
  return [...summaries.slice(0, MOST_NAMED), `${summaries.length - MOST_NAMED} more workspaces have objects there.`];
}
