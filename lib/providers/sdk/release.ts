import { remember } from "@/lib/collections/maps";
import type { ReleaseCalls, Stored } from "@/lib/engine/provider";
import { sameValue } from "@/lib/values/compare";
import type { Value } from "@/lib/values/value";
import type { Attributes, Fields } from "./fields";
import { applyChange, type Bound, readResource } from "./lifecycle";
import { type Draft, toDraft } from "./plain";
import { readPrivate, withNotes } from "./private-data";
import type { ReleaseDefinition } from "./resource";
import { storedAttributes } from "./zeros";

/** For an object that can stay until the end unless a new one needs its name. */
export const lastUnlessNameIsReused = (
  prior: { name?: string },
  created: readonly { name?: unknown }[],
): "first" | "last" => (created.some(({ name }) => name === prior.name) ? "first" : "last");

export function releaseCalls<Client>(bind: (type: string) => Bound<Client>): ReleaseCalls {
  const definition = (type: string): ReleaseDefinition<Fields, Client> => bind(type).resource.release ?? {};
  const plain = (type: string, stored: Stored): Attributes<Fields> =>
    storedAttributes(bind(type).resource.schema, stored);
  const about = (type: string, stored: Stored): [Client, Attributes<Fields>] => [
    bind(type).client,
    plain(type, stored),
  ];
  const drafts = new WeakMap<readonly Value[], Draft<Fields>[]>();
  const draftsOf = (type: string, values: readonly Value[]): Draft<Fields>[] =>
    remember(drafts, values, () => values.map((value) => toDraft(bind(type).resource.schema, value)));
  return {
    retires: (type, value, created) =>
      definition(type).retires?.(plain(type, { value }), draftsOf(type, created)) ?? "first",
    serves: (type, value) => definition(type).serves?.(plain(type, { value })) ?? false,
    isFinal: (type) => definition(type).isFinal ?? false,
    identifiedBy: (type) => definition(type).identifiedBy ?? "id",
    setAside: async (type, object, context) =>
      withNotes(object, await definition(type).setAside!(...about(type, object), context)),
    look: async (type, object) => definition(type).look?.(...about(type, object)),
    evidence: async (type, object) => definition(type).evidence?.(...about(type, object)),
    whyKept: async (type, object) =>
      definition(type).whyKept?.(...about(type, object), readPrivate(object).notes ?? {}),
    takeBack: async (type, made, old, context) =>
      definition(type).takeBack?.(...about(type, made), old && plain(type, old), context),
    async restore(type, object, shouldRun, context) {
      const { restore } = definition(type);
      if (restore) return restore(...about(type, object), shouldRun, context);
      const now = await readResource(bind(type), object, context);
      if (now && !sameValue(now.value, object.value))
        await applyChange(bind(type), { type, prior: now, planned: object }, context);
      return now !== undefined;
    },
  };
}
