// A configuration shows only values, so a name that stays the same hides a replacement. A provider that knows which of
// its objects use which says so in its `links`, and the engine plans and orders by that as well as by references.

/** What can happen to an object that others use. To them, one that is made again has been replaced. */
export type Upset = "replaced" | "restarted";

/** What it takes for an object to work again. All but "replace" are updates. */
export type Need = "reconnect" | "restart" | "replace";

/** A name or an id by which others can use an object. */
export type Offer = Readonly<{
  name: string;
  /** If the name stands for something already, a create leaves that as it is. */
  mayExist?: boolean;
  /** A delete leaves what the name stands for. */
  outlivesDelete?: boolean;
  /** For an object as an update plans it: the update starts it. */
  restarts?: boolean;
}>;

export type Use = Readonly<{
  /** As in an Offer. */
  name: string;
  /** The top-level argument that names it. */
  attribute: string;
  /** What it is, for a sentence: "network". */
  noun: string;
  needs: Readonly<{ replaced: Need; restarted?: Need }>;
  /** The user works on with the old one. So it follows only a resource of the plan, and not past `ignore_changes`. */
  isOptional?: boolean;
  /** The user holds it until the user is deleted, even if an update drops it. */
  isLasting?: boolean;
}>;
