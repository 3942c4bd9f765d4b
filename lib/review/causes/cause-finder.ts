import { remember } from "@/lib/collections/maps";
import { blockAddress, formatAddress, parseAddress } from "@/lib/config/addresses/address";
import type { Follow, ResourceChange } from "@/lib/engine/plan/changes";
import { alters } from "@/lib/engine/plan/progress";
import type { Inputs, LazyEvaluator } from "@/lib/engine/walk/lazy-evaluator";
import type { ChangeSet } from "@/lib/review/change-set";
import { upsetClause, upsetVerb } from "@/lib/review/diff/follows";
import type { Redactor } from "@/lib/secrets/redact";
import { haltOf } from "@/lib/review/diff/stopped";
import { recordKey } from "@/lib/state/state";
import { isKnown, sameValue } from "@/lib/values/compare";
import { isConcealed } from "@/lib/values/flags";
import type { Path, Value } from "@/lib/values/value";
import type { Cause } from "./cause";
import { changedParts } from "./changed-parts";
import type { Objects } from "./objects";
import { distinct, type Origin, Origins, via } from "./origins";
import { both, differingSteps, differs, type Pair, partAt } from "./pairs";
import { type ComparisonInputs, RunComparison } from "./run-comparison";
import { spanOf } from "./trace-body";
import { pulledTriggers, triggerIndex } from "./triggers";

export type CauseInputs = Readonly<{
  plan: ChangeSet;
  now: LazyEvaluator;
  objects: Objects;
  /** The inputs of the run that last wrote the object, if they were kept. */
  earlier(change: ResourceChange): Inputs | undefined;
  redact: Redactor;
  /** The root module's folder in the upload. */
  root: string;
  /** The tool that made the objects, if it is not this one. */
  applier?: string;
}>;

export type Found = Origin & Pick<Cause, "attribute">;

const LOST_INSTANCE = /^delete_because_(count_index|each_key|enabled_false|no_module)$/;

/** Whether its causes lie in what has changed since an earlier run. */
export const looksBack = ({ action, reason }: ResourceChange): boolean =>
  alters(action) || LOST_INSTANCE.test(reason ?? "");

/** Finds the causes of one change at a time, and remembers them for the changes downstream. */
export class CauseFinder {
  readonly #origins: Origins;
  readonly #surroundings: ComparisonInputs;
  readonly #changes: ReadonlyMap<string, ResourceChange>;
  readonly #drift: ReadonlyMap<string, ResourceChange>;
  readonly #triggers: ReadonlyMap<string, ResourceChange>;
  readonly #comparisons = new Map<Inputs | LazyEvaluator | undefined, RunComparison>();
  readonly #found = new Map<ResourceChange, Found[]>();

  constructor(private readonly inputs: CauseInputs) {
    const { plan, now, objects, redact, root } = inputs;
    const moves = new Map(
      plan.changes.flatMap((change) =>
        change.previousAddress ? [[formatAddress(change.previousAddress), recordKey(change)]] : [],
      ),
    );
    this.#origins = new Origins(redact, root);
    this.#changes = new Map(plan.changes.map((change) => [recordKey(change), change]));
    this.#drift = new Map(plan.drift.map((change) => [recordKey(change), change]));
    this.#triggers = triggerIndex(plan.changes);
    this.#surroundings = {
      now,
      origins: this.#origins,
      stored: objects.stored,
      storedBeforeMoves: (key) => objects.stored(moves.get(key) ?? key),
      upstream: (sinceRun, key, path) =>
        (this.#changes.get(key) ?? plan.priorState.records.get(key))?.address.mode === "data"
          ? this.#ofData(sinceRun, key, path)
          : this.#ofResource(key, path[0]?.toString()),
    };
  }

  causesOf(change: ResourceChange): Found[] {
    return remember(this.#found, change, () => {
      const block = blockAddress(change.address);
      const found: Found[] = [];
      this.#explain(change).forEach(({ 0: attribute, 1: origins }) =>
        via(origins, block).forEach((origin) => found.push({ ...origin, attribute })),
      );
      const firm = found.filter(({ isLastResort }) => !isLastResort);
      if (firm.length > 0) return firm;
      return found.length > 0 || !alters(change.action) ? found : [{ ...this.#unexplained(change), attribute: "" }];
    });
  }

  #sinceRun(then: Inputs | LazyEvaluator | undefined): RunComparison {
    return remember(this.#comparisons, then, () => new RunComparison(this.#surroundings, then));
  }

  #explain(change: ResourceChange): [attribute: string, origins: Origin[]][] {
    const { address, previousAddress, action, after, configured } = change;
    if (action === "create" || action === "read") {
      const unknowns = configured.filter((name) => !isKnown(partAt(after, [name])));
      const sinceRun = this.#sinceRun(this.inputs.now);
      const origins = unknowns.map((name): [string, Origin[]] => [
        name,
        sinceRun.arguments(address, address, [[name]]),
      ]);
      return [["", this.#drifted(change)], ...origins];
    }
    if (!looksBack(change)) return [];
    const sinceRun = this.#sinceRun(this.inputs.earlier(change));
    if (!alters(action)) return [["", sinceRun.absence(address)]];
    const parts = changedParts(change).map(({ attribute, paths, needsCause }): [string, Origin[]] => {
      const written = sinceRun.arguments(address, previousAddress, paths, [change.before, after]);
      const isOwn = needsCause || action === "update" || configured.includes(attribute);
      const found = [...written, ...(isOwn ? this.#drifted(change, attribute) : [])];
      const isFollowed = change.follows?.some((follow) => follow.attribute === attribute);
      if (found.length > 0 || !needsCause || isFollowed) return [attribute, found];
      // An update may leave part of an argument to the provider, as a start does with a port that Docker picks.
      const isProviders = !configured.includes(attribute) || action === "update";
      const isLastResort = isProviders && !isKnown(partAt(after, [attribute]));
      return [attribute, [{ ...this.#unexplained(change, attribute), isLastResort }]];
    });
    const followed = (change.follows ?? []).map((one): [string, Origin[]] => [one.attribute, [this.#followed(one)]]);
    return [["", this.#forced(change)], ...followed, ...parts];
  }

  #followed(follow: Follow): Origin {
    const change = this.#changes.get(follow.key ?? "");
    if (!change) return this.#origins.of("drift", "drift", upsetClause(follow));
    return this.#chained(follow.upset === "restarted" ? "upstream" : "replacement", change, upsetVerb(follow));
  }

  #forced({ address, reason }: ResourceChange): Origin[] {
    if (reason === "replace_by_request")
      return [this.#origins.of("request", "-replace", "its replacement was asked for")];
    if (reason === "replace_because_tainted") return [this.#origins.of("taint", "taint", "it is tainted")];
    if (reason !== "replace_by_triggers") return [];
    return pulledTriggers(this.inputs.now, this.#triggers, address).map(({ change, span }) => ({
      ...this.#chained("trigger", change, "changes and is in its replace_triggered_by"),
      location: this.#origins.place(span),
    }));
  }

  /** Without an attribute, whether the object is gone. */
  #drifted(change: ResourceChange, attribute?: string): Origin[] {
    if (this.#drift.size === 0) return [];
    const key = recordKey(change);
    const [drift, { applier = "Plandock" }] = [this.#drift.get(key), this.inputs];
    if (drift?.action !== (attribute ? "update" : "delete")) return [];
    if (!attribute) return [this.#origins.of("drift", "drift", `${key} was deleted outside ${applier}`)];
    const halt = attribute === "must_run" && haltOf(drift);
    if (halt) return [this.#origins.of("drift", "drift", `${key} is ${halt}`)];
    const values = [drift.before, drift.after] as const;
    if (!differs(both(values, (side) => partAt(side, [attribute])))) return [];
    // What turned up outside bears no flags, so only a number or a bool is safe to quote.
    const isPlain = values.every((side) => /number|bool|null/.test(partAt(side, [attribute]).kind));
    const verb = `changed outside ${applier}`;
    return [
      this.#origins.of(
        "drift",
        "drift",
        isPlain ? this.#origins.difference(key, verb, values, [attribute]) : `${key}.${attribute} ${verb}`,
      ),
    ];
  }

  #unexplained(change: ResourceChange, attribute?: string): Origin {
    const block = blockAddress(change.address);
    const node = this.inputs.now.graph.get(block);
    const span = attribute && node?.kind === "resource" ? spanOf(node.resource.body, attribute) : undefined;
    const sentence = sameValue(change.before, change.after)
      ? "what counts as sensitive in it changes"
      : change.importId !== undefined
        ? "the imported object differs from the configuration"
        : this.inputs.earlier(change)
          ? "it differs from the configuration, though nothing that it reads has changed in this plan"
          : "it differs from the configuration, and the inputs that it was last applied with are not on record";
    return { ...this.#origins.of("unknown", "unknown", sentence, span ?? node?.span), path: [block] };
  }

  /** Another resource as the origin, with the first reason for its own change. */
  #chained(kind: Cause["kind"], change: ResourceChange, verb: string): Origin {
    const [key, block] = [recordKey(change), blockAddress(change.address)];
    const first = this.causesOf(change).find(
      (cause) => cause.kind !== "unknown" && (alters(change.action) || cause.kind === "drift"),
    );
    const root = first?.root ?? first?.sentence;
    const sentence = `${key} ${verb}${root ? ` (${root})` : ""}`;
    const origin = this.#origins.of(kind, key, sentence, this.inputs.now.graph.get(block)?.span);
    return { ...origin, root, path: first?.path ?? [block] };
  }

  #ofResource(key: string, attribute?: string): Origin[] {
    const change = this.#changes.get(key);
    if (!change) return [];
    const { action, address } = change;
    if (action === "create")
      return [
        this.#drift.has(key)
          ? this.#chained("replacement", change, "is made anew")
          : this.#chained("upstream", change, "is still to be created"),
      ];
    const all = this.causesOf(change);
    const own = all.filter((cause) => cause.attribute === attribute && cause.kind !== "unknown");
    if (action !== "update" && action !== "no-op")
      return own.length > 0 && isKnown(partAt(change.after, [attribute!]))
        ? own
        : [this.#chained("replacement", change, "is replaced")];
    if (own.length > 0) return own;
    const outside = attribute ? this.#drifted(change, attribute) : [];
    if (outside.length > 0 || action === "no-op") return via(outside, blockAddress(address));
    const known = all.filter(({ kind }) => kind !== "unknown");
    return known.length > 0 ? distinct(known) : [this.#chained("upstream", change, "is updated")];
  }

  #ofData(sinceRun: RunComparison, key: string, path: Path): Origin[] {
    const { now, objects } = this.inputs;
    const address = parseAddress(key);
    const block = blockAddress(address);
    const asked = sinceRun.question(key);
    if (asked.length > 0) return via(asked, block);
    const [stored, planned] = [objects.stored(key)!, objects.planned(key)!];
    const sentences = !isKnown(planned)
      ? [`${key} is read only during the apply`]
      : (address.type === "terraform_remote_state" && this.#changedOutputs(key, [stored, planned], path)) || [
          this.#origins.difference(key, "has a new result", [stored, planned], path.slice(0, 1)),
        ];
    const { span } = now.graph.get(block) ?? {};
    return via(
      sentences.map((sentence) => this.#origins.of("data", key, sentence, span)),
      block,
    );
  }

  /** A sentence for each output of another state. The run page finds these by their start, to name who changed them. */
  #changedOutputs(key: string, results: Pair<Value>, [attribute = "outputs", name]: Path): string[] | undefined {
    const outputs = both(results, (result) => partAt(result, ["outputs"]));
    if (attribute !== "outputs" || outputs.some(isConcealed)) return undefined;
    return (name === undefined ? differingSteps(outputs) : [name]).map((one) =>
      this.#origins.difference(
        `${key}.outputs.${one}`,
        "changed",
        both(outputs, (all) => partAt(all, [one])),
        [],
      ),
    );
  }
}
