import { fail } from "@/lib/hcl/diagnostic";
import { childOf, isList, isMapping, type Node } from "./document";

// Paths are written with a star for each name that the user chose.
const pathTo = (path: string, key: string): string =>
  /^\.(services|networks|volumes|secrets|configs)$|^\.services\.\*\.(ulimits|networks)$/.test(path)
    ? `${path}.*`
    : `${path}.${key}`;

const ASSIGNMENTS = /^\.\w+\.\*\.(environment|labels|sysctls|build\.(args|labels))$/;
const INHERITING = /^\.services\.\*\.(environment|build\.args)$/;
const LISTS = /^\.services\.\*\.(dns|dns_search|dns_opt|tmpfs|env_file|label_file)$/;
const REPLACED = /^\.services\.\*\.(command|entrypoint|healthcheck\.test|ulimits\.\*)$/;

export type Resolver = Readonly<{
  /** The text with its variables' values in it. */
  settle(text: string, node: Node): string;
  /** What stands for a variable that is named with no value. */
  inherit(name: string, node: Node): string;
}>;

/** Gives one form to each key that has two, so that files can be merged whichever they use. */
export function normalize(node: Node, resolver: Resolver, path = ""): Node {
  let { value } = node;
  const holding = (inner: Node["value"], at = node): Node => ({ span: at.span, folder: at.folder, value: inner });
  const textOf = (item: Node): string =>
    typeof item.value === "string" ? item.value : fail(item.span, "Invalid Compose file", "This entry must be text.");
  const keyed = (items: readonly Node[], make: (item: Node) => Node["value"]): Node["value"] =>
    new Map(items.map((item) => [resolver.settle(textOf(item), item), holding(make(item), item)]));

  if (typeof value === "string") {
    if (LISTS.test(path)) value = [holding(value)];
    else if (path === ".services.*.build") value = new Map([["context", holding(value)]]);
  } else if (isList(value)) {
    if (path === ".services.*.networks") value = keyed(value, () => null);
    else if (path === ".services.*.depends_on")
      value = keyed(value, (item) => new Map([["condition", holding("service_started", item)]]));
    else if (ASSIGNMENTS.test(path)) {
      value = new Map(
        value.flatMap((item) => {
          const text = textOf(item).includes("=") ? textOf(item) : resolver.settle(textOf(item), item);
          const [name, ...rest] = text.split("=");
          return text ? [[name, holding(rest.length ? rest.join("=") : null, item)] as const] : [];
        }),
      );
    }
  } else if (value && /^\.services\.\*\.(build\.)?extra_hosts$/.test(path)) {
    value = [...value].flatMap(([host, ips]) =>
      (isList(ips.value) ? ips.value : [ips]).map((ip) => holding(`${host}=${textOf(ip)}`, ip)),
    );
  }
  if (!isMapping(value)) return { ...node, value };

  const inner = (key: string, child: Node): Node => {
    if (child.value !== null || child.tag === "!reset" || !ASSIGNMENTS.test(path))
      return normalize(child, resolver, pathTo(path, key));
    return INHERITING.test(path)
      ? { ...child, value: resolver.inherit(key, child), isInherited: true }
      : { ...child, value: "" };
  };
  return { ...node, value: new Map(Array.from(value, ([key, child]) => [key, inner(key, child)])) };
}

/** Lists are joined. Whoever reads one keeps the last of the entries that are about the same thing. */
export function merge(base: Node | undefined, over: Node, path = ""): Node {
  if (!base || over.tag || base.tag === "!reset" || REPLACED.test(path)) return over;
  if (over.value === null) return base;
  if (isList(base.value) && isList(over.value)) return { ...over, value: [...base.value, ...over.value] };
  if (!isMapping(base.value) || !isMapping(over.value)) return over;
  if (path === ".services.*.logging") {
    const [before, after] = [base, over].map((logging) => childOf(logging, "driver")?.value);
    if (before && after && before !== after) return over;
  }
  const value = new Map(base.value);
  for (const [key, child] of over.value) value.set(key, merge(value.get(key), child, pathTo(path, key)));
  return { ...over, value };
}
