import type { FileSet } from "@/lib/config/load/file-kinds";
import type { PlanResult } from "./plan";

/** `masked` is a MaskedPlan as JSON. */
export type StoredImport = Readonly<{ masked: string; files: FileSet; root: string }>;

export type ImportResult = Omit<PlanResult, "plan"> &
  Readonly<{ plan?: Pick<NonNullable<PlanResult["plan"]>, "applyable" | "review" | "summary" | "findings"> }>;
