import { remember } from "@/lib/collections/maps";
import { type InstanceAddress, parseAddress, resourceName } from "@/lib/config/addresses/address";
import { formatKey } from "@/lib/config/addresses/pattern";
import { expressionOf } from "@/lib/config/blocks/body";
import type { NodeOf } from "@/lib/config/graph/nodes";
import type { Configuration } from "@/lib/config/module";
import type { Repeat } from "@/lib/engine/walk/expansion";
import { type Inputs, LazyEvaluator } from "@/lib/engine/walk/lazy-evaluator";
import type { ModuleInstance } from "@/lib/engine/walk/scope";
import { containsConcealed } from "@/lib/values/flags";
import type { Path, Value } from "@/lib/values/value";
import { EarlierEvaluator } from "./earlier-evaluator";
import type { Comparison } from "./frame";
import type { Origin, Origins } from "./origins";
import { both, differs, type Pair, partAt } from "./pairs";
import { type Site, siteOf } from "./site";
import { membersOf, traceMember } from "./trace-body";
import { frameOf, repeated, traceRepetition } from "./trace-reference";

const sameSource = (old: Configuration, now: Configuration): boolean =>
  old.sources.length === now.sources.length &&
  old.sources.every(({ name, text }, at) => name === now.sources[at].name && text === now.sources[at].text);

type Located = Readonly<{ module: ModuleInstance; node: NodeOf<"resource">; repeat: Repeat; site: Site }>;

function instanceIn(evaluator: LazyEvaluator, address: InstanceAddress): Located | undefined {
  const module = evaluator.moduleAt(address.module);
  const node = module && evaluator.node(module, resourceName(address));
  if (!module || node?.kind !== "resource") return undefined;
  const repeat = evaluator.repeats(module, node.name).get(address.key);
  if (!repeat) return undefined;
  const site = siteOf(evaluator.scope(module, node)).bind(repeat.binding);
  evaluator.workings?.eachArgument(module.prefix + node.name + formatKey(address.key), node, (written, value) =>
    site.learn(written, value),
  );
  return { module, node, repeat, site };
}

/** Whether an argument is as an object has it. */
function isWrittenAs({ node, site }: Located, name: string, object: Value): boolean {
  const written = node.resource.body.attributes.get(name);
  const held = partAt(object, [name]);
  return !!written && held.kind !== "unknown" && !differs([site.value(expressionOf(written)), held]);
}

export type ComparisonInputs = Readonly<{
  now: LazyEvaluator;
  origins: Origins;
  /** An instance as the last apply left it: by its address in the plan, and by its address before the plan's moves. */
  stored(key: string): Value | undefined;
  storedBeforeMoves(key: string): Value | undefined;
  upstream(sinceRun: RunComparison, key: string, path: Path): Origin[];
}>;

/**
 * The way from an earlier run to this plan, in two steps. Between the two stands today's source with that run's
 * inputs: what differs before that point is an edit, and what differs after it is an input.
 */
export class RunComparison {
  readonly #steps: readonly Comparison[];
  readonly #questions = new Map<string, Origin[]>();

  /**
   * `then` holds the earlier run's inputs. If those were not kept, the comparison finds only what state and the plan tell.
   * Given `now` itself, it finds only why a value is unknown.
   */
  constructor({ now, origins, stored, storedBeforeMoves, upstream }: ComparisonInputs, then?: Inputs | LazyEvaluator) {
    const compare = (evaluators: Pair<LazyEvaluator>, follows: boolean): Comparison => ({
      evaluators,
      origins,
      upstream: (key, path) => (follows ? upstream(this, key, path) : []),
      frames: new Map(),
      traced: new Map(),
    });
    if (then instanceof LazyEvaluator) {
      this.#steps = [compare([now, now], true)];
      return;
    }
    const { configuration, providers } = now.inputs;
    const old = { ...(then ?? now.inputs), providers };
    // A variable that is new since then is taken to have had its default.
    const variables = new Map(
      [...now.inputs.variables].map(([name, value]) => [
        name,
        old.variables.get(name) ??
          (containsConcealed(value) ? undefined : configuration.root.variables.get(name)?.default) ??
          value,
      ]),
    );
    const between = new EarlierEvaluator({ ...old, configuration, variables }, stored, now);
    const isEdited = !sameSource(old.configuration, configuration);
    this.#steps = [
      compare([between, now], true),
      ...(isEdited ? [compare([new EarlierEvaluator(old, storedBeforeMoves, between), between], false)] : []),
    ];
  }

  /**
   * Why parts of an instance's arguments differ; without `paths`, why any do. `was` is its address before a move, and
   * `objects` has it before and after the plan.
   */
  arguments(address: InstanceAddress, was = address, paths?: readonly Path[], objects?: Pair<Value>): Origin[] {
    const between = instanceIn(this.#steps[0].evaluators[0], address);
    if (!between) return [];
    return this.#steps.flatMap((comparison, step) => {
      // Where the arguments are already, or still, as the object on its side has them, a step changes nothing.
      const held = this.#steps.length > 1 && objects?.[1 - step];
      if (held && paths?.every((path) => isWrittenAs(between, String(path[0]), held))) return [];
      const { evaluators } = comparison;
      const old = step === 0 ? between : instanceIn(evaluators[0], was);
      const now = step === 0 ? instanceIn(evaluators[1], address) : between;
      if (!old || !now) return [];
      const outer = frameOf(comparison, [old.module, now.module], [old.node, now.node]);
      const frame = repeated(outer, now.node.name, [old.repeat, now.repeat], [old.site, now.site]);
      const bodies = [old.node.resource.body, now.node.resource.body] as const;
      return (paths ?? membersOf(...bodies).map((name) => [name])).flatMap((path) =>
        traceMember(frame, bodies, String(path[0]), path.slice(1)),
      );
    });
  }

  /** Why any argument of a data source differs. Thousands of instances may each read another part of its result. */
  question(key: string): Origin[] {
    return remember(this.#questions, key, () => this.arguments(parseAddress(key)));
  }

  /** Why a block no longer has an instance. */
  absence(address: InstanceAddress): Origin[] {
    const names = [...address.module.map(({ name }) => `module.${name}`), resourceName(address)];
    const keys = [...address.module.map(({ key }) => key), address.key];
    return this.#steps.flatMap((comparison) =>
      names.flatMap((name, depth) => {
        const [old, now] = both(comparison.evaluators, (evaluator) =>
          evaluator.moduleAt(address.module.slice(0, depth)),
        );
        if (!old || !now || comparison.evaluators[1].repeats(now, name).has(keys[depth])) return [];
        return traceRepetition(comparison, [old, now], name, keys[depth] === undefined ? [] : [keys[depth]]);
      }),
    );
  }
}
