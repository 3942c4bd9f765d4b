import type { ResourceChange } from "@/lib/engine/plan/changes";
import { fullName, isImageId, parseReference } from "@/lib/providers/docker/image/reference";
import { textAt, writes } from "@/lib/review/findings/detector";
import { IMAGE_PATHS, isBuilt, madeBy } from "@/lib/review/images/needs";
import { isConcealed, sensitive, withFlags } from "@/lib/values/flags";
import { valueAt } from "@/lib/values/path";
import { t } from "@/lib/values/type";
import { nullOf, objectLike, string, unknown, type Value } from "@/lib/values/value";
import { isVeiledAt } from "./facts";

const IMAGE = t.object({ digest: t.string, name: t.string, registry: t.string, repository: t.string, tag: t.string });

/** Each may be supplied only by those before it, so that none vouches for itself. */
const SUPPLIERS = ["docker_image", "docker_tag"];
const SUPPLIED = ["id", "image_id", "repo_digest", "source_image_id"];

export const isSupplier = ({ address }: ResourceChange): boolean =>
  address.mode === "managed" && SUPPLIERS.includes(address.type);

function parsed(name: string): Value {
  const parts: Record<string, string | undefined> = isImageId(name) ? { digest: name } : parseReference(name);
  return objectLike(IMAGE, (part) => {
    const text = part === "name" ? name : parts[part];
    return text === undefined ? nullOf(t.string) : string(text);
  });
}

/** Says which image each change brings in. One that another resource of the plan pulls or builds is that one's to answer for. */
export class PlanImages {
  /** The ids and full names that each type of supplier gives. */
  private readonly supplied = new Map(SUPPLIERS.map((type) => [type, new Set<string>()]));
  private readonly hasNewImage: boolean;

  constructor(changes: readonly ResourceChange[]) {
    const suppliers = changes.filter(isSupplier);
    this.hasNewImage = suppliers.some(writes);
    for (const change of suppliers) this.learn(change);
  }

  learn(change: ResourceChange): void {
    if (!isSupplier(change)) return;
    const ids = SUPPLIED.flatMap((name) => textAt(change.after, name) || []);
    for (const name of [...ids, ...madeBy([change])]) this.supplied.get(change.address.type)!.add(name);
  }

  of(change: ResourceChange): Value {
    const { type } = change.address;
    const path = IMAGE_PATHS.get(type);
    if (!path || change.after.kind === "null") return nullOf(IMAGE);
    // A secret `build` may be empty.
    const isSurelyBuilt = isBuilt(change) && !isConcealed(valueAt(change.after, ["build"]) ?? {});
    if (!isSurelyBuilt && isVeiledAt(change.after, isBuilt(change) ? ["build"] : path))
      return sensitive(unknown(IMAGE));
    if (isBuilt(change)) return nullOf(IMAGE);
    const name = valueAt(change.after, path);
    const suppliers = isSupplier(change) ? SUPPLIERS.slice(0, SUPPLIERS.indexOf(type)) : SUPPLIERS;
    if (name?.kind !== "string") {
      // The plan marks a name that only its apply will know. Should this guess be wrong, the step is asked again.
      const isSupplied = this.hasNewImage && suppliers.length > 0 && !change.image?.unresolved;
      return isSupplied ? nullOf(IMAGE) : unknown(IMAGE);
    }
    const spellings = [name.value, fullName(name.value)];
    const isSupplied = suppliers.some((supplier) => spellings.some((one) => this.supplied.get(supplier)!.has(one)));
    return withFlags(isSupplied ? nullOf(IMAGE) : parsed(name.value), name);
  }
}
