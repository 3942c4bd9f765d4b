import type { UndoReport as Undo } from "@/lib/engine/release/undo-report";
import type { DriftResult as Drift } from "@/lib/jobs/drift";
import type { RunHost } from "@/lib/jobs/hosts";
import type { RunModules as Modules } from "@/lib/jobs/modules";
import type { Operation as RunOperation } from "@/lib/jobs/operation";
import type { RunOptions } from "@/lib/jobs/inputs";
import type { DiskUse } from "@/lib/providers/docker/health/disk";
import type { Health as Condition, Problem as Trouble } from "@/lib/providers/docker/health/health";
import type { TaggedImage as Image } from "@/lib/providers/docker/image/tags";
import type { Summary as Counts } from "@/lib/review/diff/changes";
import type { Finding } from "@/lib/review/findings/finding";
import type { Artifacts as RunArtifacts } from "@/lib/review/images/artifacts";
import type { DiagnosticView } from "@/lib/review/location";
import type { Outlook as PlanOutlook } from "@/lib/review/outlook";
import type { Level } from "@/lib/review/policies/rules";
import type { PlanSummary } from "@/lib/review/summary/summary";
import type { SearchFact } from "@/lib/review/search-facts";
import type { VariableView } from "@/lib/review/variables";
import type { FreezeWindow as Window } from "@/lib/server/freezes/windows";
import type { ApprovalRule as Rule } from "@/lib/server/gate/approval-rule";
import type { Footprint, GitOrigin as Origin } from "@/lib/server/git/origin";
import type { Incident as OpenIncident } from "@/lib/server/health/incidents";
import type { DeliveryResult as Result, Notification as Message } from "@/lib/server/notifications/messages";
import type { CommentedLine as Commented } from "@/lib/server/runs/comments";
import type { EventData } from "@/lib/server/runs/events";
import type { ApplyProgress as Progress } from "@/lib/server/runs/watch";

declare global {
  // eslint-disable-next-line @typescript-eslint/no-namespace -- The generated client looks its JSON types up here.
  namespace PrismaJson {
    type ApplyProgress = Progress;
    type ApprovalRule = Rule;
    type Artifacts = RunArtifacts;
    type CommentedLine = Commented;
    type DeliveryResult = Result;
    type Diagnostics = readonly DiagnosticView[];
    type Disk = DiskUse & Readonly<{ measuredAt: string; volumeSizes: Record<string, number> }>;
    type DriftResult = Drift;
    type Event = EventData;
    type Findings = readonly Finding[];
    type FreezeWindow = Window;
    type GitFootprint = Footprint;
    type GitOrigin = Origin;
    type Health = Condition;
    type Incident = OpenIncident;
    type Notification = Message;
    type Operation = RunOperation;
    type Outlook = PlanOutlook;
    type OutputChanges = readonly Readonly<{ name: string; serial: number }>[];
    type PlanOptions = RunOptions;
    type Problem = Trouble;
    type RuleLevels = Readonly<Partial<Record<string, Level | "off">>>;
    type RunHosts = readonly RunHost[];
    type RunModules = Modules;
    type SearchFacts = readonly SearchFact[];
    type Strings = readonly string[];
    type Summary = Counts & Readonly<{ words?: PlanSummary }>;
    type TaggedImage = Image;
    type UndoReport = Undo;
    type Variables = readonly VariableView[];
  }
}
