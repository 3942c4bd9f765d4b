import type { Foreseen } from "@/lib/engine/release/foresee";
import { recordKey } from "@/lib/state/state";
import { sameValue } from "@/lib/values/compare";
import { valueAt } from "@/lib/values/path";
import { creates, deletes, textAt, writes } from "./findings/detector";
import { mountsOf } from "./findings/mounts";

const MOST_NAMED = 12;

/** How a workspace's applies are watched. With no seconds there is no watch, and no undo. */
export type WatchSettings = Readonly<{ seconds: number; leavesFailure: boolean }>;

/** The first few addresses of `count`. */
export type Named = Readonly<{ count: number; some: readonly string[] }>;

/** What an apply would mean for what runs. */
export type Outlook = Readonly<{
  watch: WatchSettings;
  /** Of what runs now: what gets a successor, and what gets none. */
  restarts: Named;
  stops: Named;
  /** Why a failure would not be undone, if it would not. */
  noUndo?: "no-watch" | "only-deletes" | "nothing-well" | "left-in-place";
  /** What an undo would not take back. */
  exceptions: readonly (Named & Readonly<{ note: string }>)[];
}>;

const named = (all: readonly Foreseen[]): Named => ({
  count: all.length,
  some: all.slice(0, MOST_NAMED).map(({ change }) => recordKey(change)),
});

const is = (type: string, { change }: Foreseen): boolean => change.address.type === type;
const goesFirst = ({ change, retirement = "first" }: Foreseen): boolean => deletes(change) && retirement === "first";
const isErased = (one: Foreseen): boolean => is("docker_volume", one) && goesFirst(one);

function restartsTasks({ change }: Foreseen): boolean {
  const [before, after] = [change.before, change.after].map((side) => valueAt(side, ["task_spec"]));
  return change.action === "update" && !!before && !!after && !sameValue(before, after);
}

/** `restores` are the keys of the volumes that the run fills from snapshots. An undo takes that back wholly. */
type Snapshots = Readonly<{ areTaken: boolean; restores?: readonly string[] }>;

function exceptionsOf(all: readonly Foreseen[], { areTaken, restores = [] }: Snapshots): Outlook["exceptions"] {
  const isRestored = ({ change }: Foreseen): boolean => restores.includes(recordKey(change));
  const erased = new Set(all.filter(isErased).map(({ change }) => textAt(change.before, "name")));
  // What was written to it goes into a snapshot, and the erased volume comes back.
  const givesWay = (one: Foreseen): boolean =>
    isRestored(one) || (areTaken && erased.has(textAt(one.change.after, "name")));
  const losesContainer = (one: Foreseen): boolean =>
    is("docker_container", one) &&
    deletes(one.change) &&
    (textAt(one.change.before, "rm") === "true" ||
      mountsOf("docker_container", one.change.before).some(({ source }) => erased.has(textAt(source))));
  const rules: [note: string, holds: (one: Foreseen) => boolean][] = [
    ["An erased volume comes back empty", (one) => !areTaken && isErased(one)],
    [
      "What is written to volumes and host folders stays",
      (one) =>
        (creates(one.change) || restartsTasks(one)) &&
        !is("docker_volume", one) &&
        mountsOf(one.change.address.type, one.change.after).some(({ readOnly }) => !readOnly),
    ],
    [
      "A new volume stays if it is not empty",
      (one) => is("docker_volume", one) && creates(one.change) && !givesWay(one),
    ],
    [
      "A job that has run is not taken back",
      ({ change }) =>
        creates(change) && textAt(change.after, "must_run") === "false" && textAt(change.after, "start") !== "false",
    ],
    ["A provisioner's effects stay", ({ runsProvisioner }) => runsProvisioner],
    [
      "A change to a registry or through a plugin stays",
      (one) => one.isFinal && (writes(one.change) || goesFirst(one)),
    ],
    ["A container that cannot be set aside is made again, without its own files", losesContainer],
    ["A network is made again, under a new id", (one) => is("docker_network", one) && goesFirst(one)],
  ];
  return rules.map(([note, holds]) => ({ note, ...named(all.filter(holds)) })).filter(({ count }) => count > 0);
}

function whyNoUndo(all: readonly Foreseen[], { seconds, leavesFailure }: WatchSettings): Outlook["noUndo"] {
  if (!all.some(({ change }) => writes(change))) return "only-deletes";
  if (!all.some(({ was }) => was === "well")) return "nothing-well";
  return seconds === 0 ? "no-watch" : leavesFailure ? "left-in-place" : undefined;
}

export function outlookOf(
  all: readonly Foreseen[],
  watch: WatchSettings,
  snapshots: Snapshots = { areTaken: false },
): Outlook {
  const running = all.filter(({ was }) => was === "well" || was === "failing");
  const noUndo = whyNoUndo(all, watch);
  return {
    watch,
    restarts: named(running.filter((one) => (deletes(one.change) && creates(one.change)) || restartsTasks(one))),
    stops: named(running.filter(({ change }) => change.action === "delete")),
    noUndo,
    // A release that is left in place can still be undone by hand during its watch.
    exceptions: !noUndo || noUndo === "left-in-place" ? exceptionsOf(all, snapshots) : [],
  };
}
