import { type Diagnostic, fail, warning } from "@/lib/hcl/diagnostic";
import { parseDuration } from "@/lib/providers/sdk/duration";
import { isList, isMapping, type Node } from "./document";
import { list, object } from "./hcl";
import { HOLE, type Variables } from "./variables";

export type Reading = Readonly<{ variables: Variables; warnings: Diagnostic[] }>;

/** Writes the values of a text's variables into it, for where Terraform cannot take a variable. */
export function settle({ variables, warnings }: Reading, text: string, { span }: Node): string {
  if (!HOLE.test(text)) return text;
  if (variables.hasSecret(text))
    fail(
      span,
      "A secret cannot be converted here",
      "Its value would have to be written into main.tf. Give the secret an entry, or quotes, of its own.",
    );
  warnings.push(
    warning(
      span,
      "Variable replaced by its value",
      "The value decides what is written here, so it is no longer a variable.",
    ),
  );
  return variables.current(text);
}

/** Reads a node, and remembers which keys were asked for, so that none is dropped in silence. */
export class Entry {
  private readonly children = new Map<string, Entry>();
  private isIgnored = false;

  constructor(
    readonly reading: Reading,
    readonly node: Node,
    readonly path = "",
  ) {}

  get isMapping(): boolean {
    return isMapping(this.node.value);
  }

  get isText(): boolean {
    return typeof this.node.value === "string";
  }

  refuse(problem: string): never {
    fail(this.node.span, "Invalid Compose file", `${this.path || "The file"} ${problem}.`);
  }

  warn(summary: string, detail: string): undefined {
    this.reading.warnings.push(warning(this.node.span, summary, `${this.path} ${detail}.`));
  }

  /** Says that this is left out, with all that is in it. */
  leaveOut(reason: string): undefined {
    this.isIgnored = true;
    this.warn("Not carried over", reason);
  }

  private child(key: string, node: Node, path = this.path ? `${this.path}.${key}` : key): Entry {
    if (!this.children.has(key)) this.children.set(key, new Entry(this.reading, node, path));
    return this.children.get(key)!;
  }

  private mapping(): ReadonlyMap<string, Node> {
    const { value } = this.node;
    return isMapping(value) ? value : value === null ? new Map() : this.refuse("must be a mapping");
  }

  /** What is under these keys, unless that is null. */
  get(key: string, ...deeper: string[]): Entry | undefined {
    const node = this.mapping().get(key);
    const found = node && node.tag !== "!reset" ? this.child(key, node) : undefined;
    if (!found || node!.value === null) return undefined;
    return deeper.length ? found.get(deeper[0], ...deeper.slice(1)) : found;
  }

  need(key: string): Entry {
    return this.get(key) ?? this.refuse(`needs ${key}`);
  }

  entries(): [string, Entry][] {
    return [...this.mapping()].flatMap(([key, node]) => (node.tag === "!reset" ? [] : [[key, this.child(key, node)]]));
  }

  items(): Entry[] {
    const { value } = this.node;
    if (!isList(value)) this.refuse("must be a list");
    return value.flatMap((node, index) =>
      node.tag === "!reset" ? [] : this.child(`${index}`, node, `${this.path}[${index}]`),
    );
  }

  /** With holes for its variables. */
  text(): string {
    const { value } = this.node;
    return typeof value === "string" ? value : value === null ? "" : this.refuse("must be a single value");
  }

  current(): string {
    return this.reading.variables.current(this.text());
  }

  settled(text = this.text()): string {
    return settle(this.reading, text, this.node);
  }

  /** Its text, with only those variables kept whose values have none of the separators. */
  separable(separators: RegExp): string {
    const { current } = this.reading.variables;
    return Array.from(this.text(), (part) => (separators.test(current(part)) ? this.settled(part) : part)).join("");
  }

  string(text = this.text()): string {
    return this.reading.variables.render(text);
  }

  strings(): string | undefined {
    return list([...new Set(this.items().map((item) => item.string()))]);
  }

  stringMap(): string | undefined {
    return object(this.entries().map(([key, value]) => [this.string(key), value.string()]));
  }

  number(text = this.text()): string {
    if (HOLE.test(text)) return this.string(text);
    return /^-?\d+$/.test(text) ? String(BigInt(text)) : this.refuse("must be a whole number");
  }

  isOn(): boolean {
    const text = this.settled();
    return (
      /^(true|y|yes|on)$/i.test(text) ||
      (/^(false|n|no|off)$/i.test(text) ? false : this.refuse("must be true or false"))
    );
  }

  bool(): string {
    return /^(true|false)$/.test(this.current()) && HOLE.test(this.text()) ? this.string() : String(this.isOn());
  }

  bytes(): number {
    const [, amount, unit] =
      /^(-1|\d+(?:\.\d+)?) ?([kmgtp]?)i?b?$/i.exec(this.settled()) ?? this.refuse("must be a size such as 512m");
    return Math.floor(Number(amount) * 1024 ** (unit ? "kmgtp".indexOf(unit.toLowerCase()) + 1 : 0));
  }

  megabytes(): string {
    const bytes = this.bytes();
    if (bytes > 0 && bytes % 2 ** 20) this.warn("Rounded up", "is now a whole number of megabytes");
    return String(bytes < 0 ? -1 : Math.ceil(bytes / 2 ** 20));
  }

  seconds(text = this.current()): number {
    const seconds = parseDuration(text) / 1e9;
    return seconds >= 0 ? seconds : this.refuse("must be a duration such as 1m30s");
  }

  /** A file's mode. Text is octal, whether or not it starts with a zero. */
  mode(): number {
    if (this.node.isNumber) return Number(this.text());
    return parseInt(/^(?:0o)?([0-7]+)$/.exec(this.settled())?.[1] ?? this.refuse("must be a mode such as 0440"), 8);
  }

  /** Warns of each key that nothing has asked for. */
  reportUnread(reason = "has no counterpart here, or is not a key of Compose"): void {
    if (this.isIgnored) return;
    if (isMapping(this.node.value)) {
      for (const [key, node] of this.node.value)
        if (!this.children.has(key) && !key.startsWith("x-") && node.tag !== "!reset")
          this.child(key, node).leaveOut(
            key === "expose"
              ? "is left out. Containers on one network reach all of each other's ports without it"
              : reason,
          );
    }
    for (const child of this.children.values()) child.reportUnread();
  }
}

/** Of the items with one key, the last, in the place of the first. */
export const lastOfEach = <Item>(items: readonly Item[], keyOf: (item: Item) => string): Item[] => [
  ...new Map(items.map((item) => [keyOf(item), item])).values(),
];
