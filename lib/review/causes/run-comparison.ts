import { type InstanceAddress, resourceName } from "@/lib/config/addresses/address";
import { expressionOf } from "@/lib/config/blocks/body";
import type { NodeOf } from "@/lib/config/graph/nodes";
import type { Configuration } from "@/lib/config/module";
import type { Repeat } from "@/lib/engine/walk/expansion";
import { type Inputs, LazyEvaluator } from "@/lib/engine/walk/lazy-evaluator";
import type { ModuleInstance } from "@/lib/engine/walk/scope";
import { isKnown, sameValue } from "@/lib/values/compare";
import { containsConcealed } from "@/lib/values/flags";
import type { Path, Value } from "@/lib/values/value";
import { EarlierEvaluator } from "./earlier-evaluator";
import { type Comparison, scopeAt, valueIn } from "./frame";
import type { Origin, Origins } from "./origins";
import { both, type Pair, partAt } from "./pairs";
import { membersOf, traceMember } from "./trace-body";
import { frameOf, repeated, traceRepetition } from "./trace-reference";

const sameSource = (old: Configuration, now: Configuration): boolean =>
  old.sources.length === now.sources.length &&
  old.sources.every(({ name, text }, at) => name === now.sources[at].name && text === now.sources[at].text);

type Located = Readonly<{ module: ModuleInstance; node: NodeOf<"resource">; repeat: Repeat }>;

function instanceIn(evaluator: LazyEvaluator, address: InstanceAddress): Located | undefined {
  const module = evaluator.moduleAt(address.module);
  const name = resourceName(address);
  const repeat = module && evaluator.repeats(module, name).get(address.key);
  return repeat && { module, repeat, node: evaluator.node(module, name) as NodeOf<"resource"> };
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
    return this.#steps.flatMap((comparison, step) => {
      if (objects && paths?.every(([name]) => this.#isHalfwayAt(address, String(name), objects[1 - step]))) return [];
      const old = instanceIn(comparison.evaluators[0], step === 0 ? address : was);
      const now = instanceIn(comparison.evaluators[1], address);
      if (!old || !now) return [];
      const outer = frameOf(comparison, [old.module, now.module], [old.node, now.node]);
      const frame = repeated(outer, now.node.name, [old.repeat, now.repeat]);
      const bodies = both([old, now], ({ node }) => node.resource.body);
      return (paths ?? membersOf(...bodies).map((name) => [name])).flatMap((path) =>
        traceMember(frame, bodies, String(path[0]), path.slice(1)),
      );
    });
  }

  /** Whether an argument, between the two steps, is as an object has it. The step on that object's side then changes nothing. */
  #isHalfwayAt(address: InstanceAddress, name: string, object: Value): boolean {
    const [between, held] = [this.#steps.at(1)?.evaluators[1], partAt(object, [name])];
    const instance = between && isKnown(held) && instanceIn(between, address);
    const written = instance && instance.node.resource.body.attributes.get(name);
    if (!written) return false;
    const scope = scopeAt(between.scope(instance.module, instance.node), instance.repeat);
    return sameValue(valueIn(scope, expressionOf(written)), held);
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
