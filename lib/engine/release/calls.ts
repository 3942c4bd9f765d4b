import type { ApplyContext, CallContext, Stored } from "@/lib/engine/provider";
import type { Value } from "@/lib/values/value";

/**
 * How an apply gets rid of an object. "first" deletes it where Terraform would. "aside" sets it aside there, and "swap"
 * only once its successor is ready to start. Those two, and "last", are deleted in Finish.
 */
export type Retirement = "first" | "aside" | "swap" | "last";

export type Condition = Readonly<{
  /** "running" includes being healthy, where there is a healthcheck. */
  status: "starting" | "running" | "restarting" | "unhealthy" | "ended" | "missing";
  /** Completes a sentence about the object: "ended with exit code 1". */
  phrase: string;
  /** Differs after each restart. */
  startedAt?: string;
  /** How long it may take to begin running steadily. */
  patienceSeconds: number;
  /** It runs, but was restarted moments ago. */
  isShaky?: boolean;
}>;

/** What a provider does so that an apply can be watched and undone. A plugin has none of it, so undo leaves its objects alone. */
export type ReleaseCalls = Readonly<{
  /** `created` are the objects of the same type that the apply makes. */
  retires(type: string, prior: Value, created: readonly Value[]): Exclude<Retirement, "swap">;
  /** Whether the object is meant to keep running. Only such objects are watched. */
  serves(type: string, object: Value): boolean;
  /** Whether undo leaves every change to such an object as it is. */
  isFinal(type: string): boolean;
  /** Stops the object and frees its name, but keeps it whole. */
  setAside(type: string, object: Stored, context: ApplyContext): Promise<void>;
  /** Undefined for a type of object that does not run. */
  look(type: string, object: Stored, context: CallContext): Promise<Condition | undefined>;
  /** What a failing object has printed. */
  evidence(type: string, object: Stored, context: CallContext): Promise<string | undefined>;
  /** Why undo must not delete this new object, if it must not. */
  whyKept(type: string, object: Stored, context: CallContext): Promise<string | undefined>;
  /** Tells, before an undo's first step, of an object that it will restore. */
  expectRestore?(type: string, object: Value): void;
  /** Makes the object what its record says, whatever was done to it, or answers false if it is gone. */
  restore(type: string, object: Stored, shouldRun: boolean, context: ApplyContext): Promise<boolean>;
}>;
