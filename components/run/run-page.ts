import type { DiffRow } from "@/lib/review/diff/rows";
import type { Role } from "@/lib/server/access/permissions";
import type { RunOutputs } from "@/lib/server/outputs/run-outputs";
import type { PromotedFrom } from "@/lib/server/projects/promotion";
import type { TrackRecordView } from "@/lib/server/projects/track-record";
import type { Thread } from "@/lib/server/runs/comments";
import type { RunDetails } from "@/lib/server/runs/details";
import type { RunEvent } from "@/lib/server/runs/events";
import type { RunFiles } from "@/lib/server/runs/files";
import type { Lineage } from "@/lib/server/runs/lineage";
import type { RunSnapshotsView } from "@/lib/server/snapshots/run-snapshots";

/** What comes with the page. The plan itself may be huge, and is fetched in parts. */
export type RunPage = Readonly<{
  run: RunDetails;
  events: readonly RunEvent[];
  threads: readonly Thread[];
  lineage: Lineage;
  promotedFrom?: PromotedFrom;
  trackRecord?: TrackRecordView;
  files: RunFiles;
  snapshots: RunSnapshotsView;
  /** As applied or watched, or else as planned. */
  outputs?: readonly DiffRow[];
  shared: RunOutputs;
  role: Role;
  userId: string;
}>;
