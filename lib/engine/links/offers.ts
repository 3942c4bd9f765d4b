import { append } from "@/lib/collections/maps";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import type { Links } from "@/lib/engine/provider";
import type { Value } from "@/lib/values/value";
import type { Offer, Use } from "./links";

export type Offered = Offer & Readonly<{ change: ResourceChange }>;

export const creates = ({ action }: ResourceChange): boolean => action.includes("create");
export const deletes = ({ action }: ResourceChange): boolean => action.includes("delete");

/** Which changes of a plan are about the object that a name stands for. */
export class Offers {
  readonly changes: readonly ResourceChange[];
  readonly #removed = new Map<string, Offered[]>();
  readonly #planned = new Map<string, Offered[]>();

  constructor(
    changes: Iterable<ResourceChange>,
    readonly linksOf: (change: ResourceChange) => Links | undefined,
  ) {
    this.changes = [...changes].filter((change) => change.address.mode === "managed" && linksOf(change));
    for (const change of this.changes) {
      for (const offer of deletes(change) ? this.#offers(change, change.before) : [])
        append(this.#removed, offer.name, { ...offer, change });
      for (const offer of this.#offers(change, change.after)) append(this.#planned, offer.name, { ...offer, change });
    }
  }

  #offers(change: ResourceChange, side: Value): readonly Offer[] {
    return side.kind === "object" ? this.linksOf(change)!.offers(change.address.type, side) : [];
  }

  uses(change: ResourceChange, side: Value): readonly Use[] {
    return side.kind === "object" ? this.linksOf(change)!.uses(change.address.type, side) : [];
  }

  /** The objects of this name that the plan deletes. */
  removed(name: string): readonly Offered[] {
    return this.#removed.get(name) ?? [];
  }

  /** The objects that have this name after the apply. */
  planned(name: string): readonly Offered[] {
    return this.#planned.get(name) ?? [];
  }

  /** The create that takes over a name of a deleted object. It is the same change, unless the block was renamed. */
  successorOf(removed: ResourceChange): ResourceChange | undefined {
    const heirs = this.#offers(removed, removed.before).flatMap(({ name }) => this.planned(name));
    const made = heirs.map(({ change }) => change).filter(creates);
    return made.includes(removed) ? removed : made[0];
  }
}
