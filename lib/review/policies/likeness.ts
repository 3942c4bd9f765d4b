// Most changes of a large plan look alike to a rule, which reads only a few of their attributes. It is evaluated once for those.
import { remember } from "@/lib/collections/maps";
import type { Expression } from "@/lib/hcl/ast";
import { traversals } from "@/lib/language/traversals";
import { typeToJson } from "@/lib/values/json";
import { formatNumber } from "@/lib/values/number";
import type { Type } from "@/lib/values/type";
import type { Value } from "@/lib/values/value";
import type { Subject } from "./subjects";

/** A member of `change`, and perhaps one attribute of that. Its ids are by the change's position. */
type Column = Readonly<{ path: readonly string[]; ids: number[] }>;

export class Likeness {
  private readonly ids = new Map<string, number>();
  private readonly typeIds = new WeakMap<Type, number>();
  private readonly columns = new Map<string, Column>();

  /** Gives a function whose keys are equal only for changes that the expression cannot tell apart, unless it reads them whole. */
  keyFor(expression: Expression): ((subject: Subject) => string | number) | undefined {
    const read = new Set<Column>();
    for (const { root, steps } of traversals(expression)) {
      if (root !== "change") continue;
      const path = steps.slice(0, 2).map((step) => (step.kind === "attribute" ? step.name : String(step.key)));
      if (path.length === 0 || (path.length === 1 && ["before", "after", "written"].includes(path[0])))
        return undefined;
      read.add(remember(this.columns, JSON.stringify(path), () => ({ path, ids: [] })));
    }
    const columns = [...read];
    if (columns.length === 1) return (subject) => this.idAt(columns[0], subject);
    return (subject) => columns.map((column) => this.idAt(column, subject)).join();
  }

  private idAt({ path, ids }: Column, { position, value }: Subject): number {
    return (ids[position] ??= this.idOf(this.textAt(value, path)));
  }

  private idOf(thing: string): number {
    return remember(this.ids, thing, () => this.ids.size);
  }

  private typeId(type: Type): number {
    return remember(this.typeIds, type, () => this.idOf(JSON.stringify(typeToJson(type))));
  }

  private textAt(value: Value, [name, ...rest]: readonly string[]): string {
    if (name === undefined || !("entries" in value) || value.sensitive)
      return `${rest.length} ${name} ${this.text(value)}`;
    const inner = value.entries.get(name);
    return inner ? this.textAt(inner, rest) : "absent";
  }

  /** A type counts only where no content shows it. */
  private text(value: Value): string {
    // `issensitive` can see the flag.
    if (value.sensitive) return `!${this.text({ ...value, sensitive: false })}`;
    if ("value" in value) return value.kind === "number" ? formatNumber(value.value) : JSON.stringify(value.value);
    const parts =
      "items" in value
        ? value.items.map((item) => this.text(item))
        : "entries" in value
          ? Array.from(value.entries, ([key, item]) => JSON.stringify(key) + this.text(item))
          : [];
    const facts = value.kind === "unknown" && value.facts ? JSON.stringify(value.facts) : "";
    return `${value.kind}(${parts.length > 0 ? parts.join() : `#${this.typeId(value.type)}${facts}`})`;
  }
}
