import { remember } from "@/lib/collections/maps";
import type { Repeat } from "@/lib/engine/walk/expansion";
import { bind } from "@/lib/engine/walk/scope";
import type { Expression } from "@/lib/hcl/ast";
import { unlessInvalid } from "@/lib/hcl/diagnostic";
import { evaluate } from "@/lib/language/evaluate";
import type { Scope } from "@/lib/language/scope";
import { valueAt } from "@/lib/values/path";
import { type Entry, object, tuple, unknown, type Value } from "@/lib/values/value";

/** A scope in which nothing is evaluated twice, and a mistake gives an unknown. */
export class Site {
  #values?: Map<Expression, Value>;

  constructor(readonly scope: Scope) {}

  bind(binding: Repeat["binding"]): Site {
    return binding ? new Site(bind(this.scope, binding)) : this;
  }

  with(names: readonly Entry[]): Site {
    return new Site(names.reduce<Scope>(bind, this.scope));
  }

  value(node: Expression): Value {
    if (node.kind === "variable") return this.scope.variables.get(node.name) ?? unknown();
    let value = (this.#values ??= new Map<Expression, Value>()).get(node);
    if (!value) {
      value = this.#assemble(node) ?? unlessInvalid(() => evaluate(node, this.scope)) ?? unknown();
      this.#values.set(node, value);
    }
    return value;
  }

  /** Takes a value that is known already, and those of the items in it that are written out. */
  learn(node: Expression, value: Value): void {
    (this.#values ??= new Map()).set(node, value);
    if (node.kind === "tuple" && value.kind === "tuple")
      node.items.forEach((item, at) => this.learn(item, value.items[at]));
    if (node.kind !== "object" || value.kind !== "object" || value.entries.size < node.entries.length) return;
    for (const { key, value: item } of node.entries) {
      const entry = key.kind === "literal" && value.entries.get(String(key.value));
      if (entry) this.learn(item, entry);
    }
  }

  /** A trace goes on to the items of what is written out, so that is put together from them and not evaluated too. */
  #assemble(node: Expression): Value | undefined {
    if (node.kind === "attribute") return valueAt(this.value(node.object), [node.name]);
    if (node.kind === "tuple") return tuple(node.items.map((item) => this.value(item)));
    if (node.kind !== "object") return undefined;
    const entries: [string, Value][] = [];
    for (const { key, value } of node.entries) {
      if (key.kind !== "literal" || typeof key.value !== "string") return undefined;
      entries.push([key.value, this.value(value)]);
    }
    return object(entries);
  }
}

const sites = new WeakMap<Scope, Site>();

/** Thousands of instances may each read one element of the same list, so a block's scope has one site. */
export const siteOf = (scope: Scope): Site => remember(sites, scope, () => new Site(scope));
