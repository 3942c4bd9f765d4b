import type { DiagnosticCode } from "@/lib/hcl/diagnostic";
import type { Files } from "@/lib/language/files";
import type { StateRecord } from "@/lib/state/state";
import type { Json } from "@/lib/values/json";
import type { Type } from "@/lib/values/type";
import type { Path, Value } from "@/lib/values/value";
import type { Need, Offer, Upset, Use } from "./links/links";
import type { ImagePin } from "./plan/changes";
import type { Condition } from "./release/condition";
import type { BlockSchema, ProviderSchema } from "./schema/schema";

/** A problem as a provider sees it. The engine turns `path` into a place in the source. */
export type Problem = Readonly<{
  severity: "error" | "warning";
  code?: DiagnosticCode;
  summary: string;
  detail: string;
  path?: Path;
  /** As in a Diagnostic. */ log?: string;
}>;

export class ProviderError extends Error {
  constructor(readonly problems: readonly Problem[]) {
    super(problems.map(({ summary, detail }) => `${summary}: ${detail}`).join("\n"));
  }
}

/** A create that was refused because another object has its name, so that object is not this call's doing. */
export class NameTaken extends ProviderError {}

/** A call that got no answer, and so may still take effect. */
export class Unanswered extends ProviderError {}

/** A change that failed with a known outcome: `left` is the object as it now is, and without it nothing changed. */
export class FailedChange extends ProviderError {
  constructor(
    problems: readonly Problem[],
    readonly left?: Stored,
  ) {
    super(problems);
  }
}

export type CallContext = Readonly<{
  files: Files;
  signal: AbortSignal;
  /** A line for whoever is watching, such as how far a pull is. `log` goes on from it with what a program printed. */
  progress(message: string, log?: string): void;
  warn(problem: Omit<Problem, "severity">): void;
}>;

export type ApplyContext = CallContext &
  Readonly<{
    /** The key of the record that the call is about. */
    key: string;
    /** Adds to this call's intent what `settle` will need, such as that a name was free. Await it before the change. */
    intend(note: Json): Promise<void>;
    /** Says that an object has the name that this create needs. If it is an unfinished one of ours, it is deleted. */
    makeWay(id: string): Promise<boolean>;
    /** Puts a new object on record at once. If the call then fails, the object stays in state, tainted. */
    identify(id: string): Promise<void>;
    /** Lets another call start, when all that is left of this one is to wait. */
    releaseSlot(): void;
    /** The object that this create replaces, which still runs. Set it aside once the new one has only to start. */
    predecessor?: Readonly<{ id: string; setAside(): Promise<void> }>;
    /** A failure is undone, so there is no gain in waiting for it to pass. */
    isWatched?: boolean;
    /** For an object that an undo makes again: the image that it ran. */
    imageId?: string;
  }>;

/** An object's attributes, which carry no flags here, and the provider's own data about it. */
export type Stored = Readonly<{ value: Value; private?: string }>;

export type PlannedChange = Stored &
  Readonly<{
    replacePaths: readonly Path[];
    /** From Terraform's older SDK, which may change even what `ignore_changes` kept. */
    isLegacy?: boolean;
  }>;

/** An object as state has it, whatever its schema was. */
export type Recorded = Pick<StateRecord, "provider" | "schemaVersion" | "attributes" | "isFlat" | "private">;

/** `prior` is absent for a create, and `planned` for a delete. */
export type Change = Readonly<{
  type: string;
  prior?: Stored;
  planned?: Stored;
  config?: Value;
  /** In `prepare`: the instance's address. */
  key?: string;
  /** In `check` and `prepare`: the object whose place a create takes. */
  replaces?: Stored;
  /** In `prepare`: a delete that comes after the creates and updates around it. */
  isLast?: boolean;
}>;

export type PrepareContext = CallContext &
  Readonly<{
    /** The types of the steps that come before a change's own, and "provisioner" if one of them has any. */
    awaitedBy(change: Change): ReadonlySet<string>;
    /** The image that the plan named for a create or an update. */
    pinOf(change: Change): ImagePin | undefined;
    /** The attributes on record of this configuration's objects of a type that the plan does not delete. */
    staying(type: string): Json[];
    /** Does work for one create or update, so that its progress and its problems name that resource. */
    about<Result>(change: Change, work: (context: CallContext) => Promise<Result>): Promise<Result>;
  }>;

/** One configuration of one provider, shaped like Terraform's plugin protocol. A call fails by throwing a ProviderError. */
export type Provider = Readonly<{
  schema: ProviderSchema;
  /** For a built-in provider: the release that it stands in for, which version pins are compared with. */
  version?: string;
  /** A plugin checks all of a configuration itself, and cannot find the object of a create that was cut off. */
  isPlugin?: boolean;
  validateProvider?(config: Value): Promise<readonly Problem[]>;
  validate(mode: "managed" | "data", type: string, config: Value): Promise<readonly Problem[]>;
  /** Contacts nothing: a plan that needs no host works without one. */
  configure(config: Value, context: CallContext): Promise<void>;
  /** Called before a plan or an apply reaches the provider's resources, so that a bad login is told of once. */
  start?(context: CallContext): Promise<void>;
  upgrade(type: string, schemaVersion: number, attributes: Json, isFlat?: true): Promise<Value>;
  /** Undefined when the object is gone. */
  read(type: string, prior: Stored, context: CallContext): Promise<Stored | undefined>;
  /**
   * `proposed` is the configuration, with the prior value of each computed attribute that it leaves unset. `needs` are
   * those of its `links` that an update is to meet.
   */
  planChange(
    type: string,
    change: Readonly<{ prior?: Stored; config: Value; proposed: Value; needs?: readonly Need[] }>,
    context: CallContext,
  ): Promise<PlannedChange>;
  /** A chance to refuse a create or an update that is sure to fail. `awaited` is as `awaitedBy` is in `prepare`. */
  check?(change: Change, awaited: () => ReadonlySet<string>, context: CallContext): Promise<void>;
  /** A chance to refuse a delete, or to warn of it, before it is approved. */
  planDelete?(type: string, prior: Stored, context: CallContext): Promise<void>;
  /** Undefined after a delete. */
  applyChange(change: Change, context: ApplyContext): Promise<Stored | undefined>;
  import(type: string, id: string, context: CallContext): Promise<Stored>;
  /** For a `moved` block between two types: the old object as one of this type, or undefined if it cannot be. */
  move?(type: string, from: Recorded & Readonly<{ type: string }>): Promise<Stored | undefined>;
  readData(type: string, config: Value, context: CallContext): Promise<Value>;
  /** Called once before an apply's first step, with this configuration's changes as planned, and those of all. */
  prepare?(changes: readonly Change[], context: PrepareContext, all: readonly Change[]): Promise<void>;
  /** After a crash in a create: the id of the object that the call made, given what it noted, if there is one. */
  settle?(type: string, note: Json, context: CallContext): Promise<string | undefined>;
  /** Whether one call makes such an object whole. What `settle` finds is then kept, not replaced: it may hold data. */
  isMadeWhole?(type: string): boolean;
  /** What no other object of this provider can have while this one does, such as its name. A create waits for the delete that frees it. */
  claims?(type: string, object: Value): readonly string[];
  /** Which of its objects use which. */
  links?: Links;
  release?: ReleaseCalls;
  ephemerals?: EphemeralCalls;
  functions?: FunctionCalls;
  /** Attributes of older releases that expressions may still read. They never reach a plan or state. */
  legacyAttributes?: Readonly<Record<string, Readonly<Record<string, LegacyAttribute>>>>;
}>;

/** One open ephemeral resource. `renew` answers with the time of the next renewal. */
export type Opened = Readonly<{
  value: Value;
  renewAt?: Date;
  renew?(context: CallContext): Promise<Date | undefined>;
  close?(context: CallContext): Promise<void>;
}>;

export type EphemeralCalls = Readonly<{
  schemas: Readonly<Record<string, BlockSchema>>;
  validate(type: string, config: Value): Promise<readonly Problem[]>;
  open(type: string, config: Value, context: CallContext): Promise<Opened>;
}>;

export type Signature = Readonly<{
  parameters: readonly Readonly<{ name: string; type: Type; nullable: boolean; takesUnknown: boolean }>[];
  /** The last parameter takes any number of arguments. */
  variadic: boolean;
  returns: Type;
}>;

/** A plugin's functions, which need no configuration. Expressions do not wait, so `start` does that for every `call`. */
export type FunctionCalls = Readonly<{
  signatures: Readonly<Record<string, Signature>>;
  start(): Promise<void>;
  /** Throws a FunctionError if the function refuses its arguments. */
  call(name: string, args: readonly Value[]): Value;
}>;

export type LegacyAttribute = Readonly<{ replacement: string; read(resource: Value): Value }>;

/** Makes a new, unconfigured provider for a source such as `kreuzwerker/docker`, or throws a ProviderError that says why not. */
export type ProviderFactory = (source: string) => Promise<Provider>;

export type Links = Readonly<{
  /** Neither list has what is not yet known. */
  offers(type: string, object: Value): readonly Offer[];
  uses(type: string, object: Value): readonly Use[];
  /** For an object that this run has read: what has happened to the thing that it uses, since it began to use it. */
  pastUpset(type: string, object: Value, use: Use, context: CallContext): Promise<Upset | undefined>;
  /** During an apply: the ids of the users that a delete of this object would now cut off or remove, before their own steps. */
  evicts?(type: string, object: Value): Promise<readonly string[]>;
}>;

/**
 * How an apply gets rid of an object. "first" deletes it where Terraform would. "aside" sets it aside there, and "swap"
 * only once its successor is ready to start. Those two, and "last", are deleted in Finish.
 */
export type Retirement = "first" | "aside" | "swap" | "last";

/** What a provider does so that an apply can be watched and undone. A plugin has none of it, so undo leaves its objects alone. */
export type ReleaseCalls = Readonly<{
  /** `created` are the objects of the same type that the apply makes. */
  retires(type: string, prior: Value, created: readonly Value[]): Exclude<Retirement, "swap">;
  /** Whether the object is meant to keep running. Only such objects are watched. */
  serves(type: string, object: Value): boolean;
  /** Whether undo leaves every change to such an object as it is. */
  isFinal(type: string): boolean;
  /** The attribute in which two records agree if they stand for one object. */
  identifiedBy(type: string): string;
  /** Stops the object and frees its name, but keeps it whole. Only its private data may differ in the answer. */
  setAside(type: string, object: Stored, context: ApplyContext): Promise<Stored>;
  /** Undefined for a type of object that does not run. */
  look(type: string, object: Stored, context: CallContext): Promise<Condition | undefined>;
  /** What a failing object has printed. */
  evidence(type: string, object: Stored, context: CallContext): Promise<string | undefined>;
  /** Why undo must not delete this new object, if it must not. */
  whyKept(type: string, object: Stored, context: CallContext): Promise<string | undefined>;
  /** Before undo deletes a new object: reverses what its create did outside it, and says in a sentence what it could not. */
  takeBack(type: string, made: Stored, old: Stored | undefined, context: CallContext): Promise<string | undefined>;
  /** Tells, before an undo's first step, of an object that it will restore. */
  expectRestore?(type: string, object: Value): void;
  /** Makes the object what its record says, whatever was done to it, or answers false if it is gone. */
  restore(type: string, object: Stored, shouldRun: boolean, context: ApplyContext): Promise<boolean>;
}>;
