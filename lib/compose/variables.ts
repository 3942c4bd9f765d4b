import { type Diagnostic, fail, warning } from "@/lib/hcl/diagnostic";
import type { Span } from "@/lib/hcl/source";
import { isCredential } from "@/lib/secrets/matching";
import { argument, block, escaped, Identifiers, literal } from "./hcl";
import { type Reference, substitute } from "./interpolation";

/**
 * A text keeps each of its references as a hole: one character of Unicode's last private plane. So `${PORT}:80` is
 * taken apart as any port is, and the part that was a variable is still one afterwards.
 */
export const HOLE = /[\u{100000}-\u{10fffd}]/u;
const [FIRST_HOLE, MAX_HOLES] = [0x100000, 0xfffe];
const HOLES = new RegExp(HOLE, "gu");

/** A name with one value. `derived` are those whose values were made from it. */
type Setting = { isSecret: boolean; readonly derived: Setting[] };

/** What is made from a secret is one too. */
function conceal(first: Setting): void {
  const waiting = [first];
  for (const setting of waiting) {
    if (setting.isSecret) continue;
    setting.isSecret = true;
    for (const other of setting.derived) waiting.push(other);
  }
}

function connect(from: Setting, to: Setting): void {
  from.derived.push(to);
  if (from.isSecret) conceal(to);
}

type Variable = {
  readonly name: string;
  readonly value?: string;
  readonly uses: Reference[];
  readonly span: Span;
  readonly setting: Setting;
  /** Given when the output first refers to it. */
  identifier?: string;
};
type Hole = Readonly<{ value: string; expression(): string; variable?: Variable; operand?: string }>;

const RESERVED = [
  "source",
  "version",
  "providers",
  "count",
  "for_each",
  "lifecycle",
  "depends_on",
  "locals",
  "profiles",
];

export const looksSecret = (name: string, value = ""): boolean =>
  /:\/\/[^\s/:@]*:[^\s/@]+@|PRIVATE KEY-|\b(password|pwd)=[^\s;]/i.test(value.replace(HOLES, " ")) ||
  (!/_(file|path|dir|url|ttl|length)$/i.test(name) &&
    !/^(true|false|yes|no)$/i.test(value) &&
    (isCredential(name) || /passw(or)?d|secret|(_|^)(pass|salt)$|_(pwd?|key)$/i.test(name)));

/** What the variable is when nobody sets it: a text, null, or undefined if it must be set. */
function defaultOf({ uses, value }: Variable): string | null | undefined {
  if (hasOneDefault(uses)) return uses[0].operand;
  if (value !== undefined || uses.some(isDemand)) return undefined;
  return uses.some(({ operator }) => operator === "-" || operator === "+") ? null : "";
}

const isDemand = ({ operator, isNested }: Reference): boolean => operator.endsWith("?") && !isNested;

const hasOneDefault = (uses: readonly Reference[]): boolean =>
  uses.every(
    ({ operator, operand, isBare }) =>
      !isBare &&
      operator.endsWith("-") &&
      operator === uses[0].operator &&
      operand === uses[0].operand &&
      !HOLE.test(operand),
  );

/** A project's variables. How one is declared depends on all its uses, so expressions are asked for last. */
export class Variables {
  private readonly holes: Hole[] = [];
  private readonly variables = new Map<string, Variable>();
  private readonly known = new Map<string, string>();
  private readonly identifiers = new Identifiers(RESERVED);
  private readonly settings = new Map<string, Map<string | undefined, Setting>>();

  private settingOf(name: string, value: string | undefined): Setting {
    const byValue = this.settings.get(name) ?? new Map<string | undefined, Setting>();
    const setting = byValue.get(value) ?? { isSecret: value !== undefined && looksSecret(name, value), derived: [] };
    this.settings.set(name, byValue.set(value, setting));
    return setting;
  }

  /** Notes that a line of an environment file took its value from these others. */
  derive(name: string, value: string, sources: Iterable<readonly [name: string, value: string]>): void {
    for (const source of sources) connect(this.settingOf(...source), this.settingOf(name, value));
  }

  /** The value that a text gives a name now, for an environment file to refer to. */
  assign(name: string, text: string): string {
    const value = this.current(text);
    for (const { setting } of this.variablesIn(text)) connect(setting, this.settingOf(name, value));
    return value;
  }

  private add(key: string, make: () => Hole): string {
    if (!this.known.has(key)) {
      if (this.holes.length === MAX_HOLES) fail(undefined, "Too many variables", `The limit is ${MAX_HOLES}.`);
      this.known.set(key, String.fromCodePoint(FIRST_HOLE + this.holes.push(make()) - 1));
    }
    return this.known.get(key)!;
  }

  private holeOf = (character: string): Hole => this.holes[character.codePointAt(0)! - FIRST_HOLE];

  /** A hole for an expression that is not a variable. */
  computed(expression: string, value: string): string {
    return this.add(expression, () => ({ value, expression: () => expression }));
  }

  /** Files that give one name the same value share a variable. */
  refer(reference: Reference, value: string | undefined, span: Span): string {
    const { name, operator, operand } = reference;
    const key = JSON.stringify([name, value]);
    const variable = this.variables.get(key) ?? { name, value, uses: [], span, setting: this.settingOf(name, value) };
    this.variables.set(key, variable);
    return this.add(JSON.stringify([key, reference]), () => {
      variable.uses.push(reference);
      if (value === undefined && looksSecret(name, operator.endsWith("-") ? operand : "")) conceal(variable.setting);
      return {
        variable,
        operand,
        value: substitute(value, operator, this.current(operand)),
        expression: () => this.expressionOf(variable, reference),
      };
    });
  }

  /** Moves a value to the `.tfvars` file. */
  lift(name: string, value: string, span: Span): string {
    return value && this.refer({ name, operator: "", operand: "", isNested: false }, value, span);
  }

  private variablesIn(text: string): Variable[] {
    const holes = (text.match(HOLES) ?? []).map(this.holeOf);
    return holes.flatMap(({ variable, operand = "" }) => (variable ? [variable, ...this.variablesIn(operand)] : []));
  }

  markSecret(text: string): void {
    for (const variable of this.variablesIn(text)) conceal(variable.setting);
  }

  hasSecret = (text: string): boolean => this.variablesIn(text).some(({ setting }) => setting.isSecret);

  /** The text with the values that its variables have now. */
  current = (text: string): string => text.replace(HOLES, (hole) => this.holeOf(hole).value);

  /** The text as an HCL expression. */
  render = (text: string): string => {
    const parts = text.split(new RegExp(`(${HOLE.source})`, "u"));
    if (parts.length === 3 && !parts[0] && !parts[2]) return this.holeOf(text).expression();
    const written = parts.map((part, index) => {
      if (index % 2) return `\${${this.holeOf(part).expression()}}`;
      // Before an interpolation, a dollar sign would escape it.
      return index < parts.length - 1 ? escaped(part).replace(/\$+$/, (signs) => `\${"${signs}"}`) : escaped(part);
    });
    return `"${written.join("")}"`;
  };

  /** If the text is just a variable that may be null, that variable. */
  nullable(text: string): string | undefined {
    const variable = text.length === 2 && HOLE.test(text) ? this.holeOf(text).variable : undefined;
    return variable && defaultOf(variable) === null ? this.nameOf(variable) : undefined;
  }

  private nameOf(variable: Variable): string {
    return `var.${(variable.identifier ??= this.identifiers.take(variable.name.toLowerCase()))}`;
  }

  private expressionOf(variable: Variable, { operator, operand }: Reference): string {
    const name = this.nameOf(variable);
    if (hasOneDefault(variable.uses)) return name;
    const mayBeNull = defaultOf(variable) === null;
    const plain = mayBeNull ? `(${name} == null ? "" : ${name})` : name;
    switch (operator) {
      case ":-":
        if (!operand) return plain;
        return HOLE.test(operand)
          ? `(${plain} != "" ? ${name} : ${this.render(operand)})`
          : `coalesce(${name}, ${literal(operand)})`;
      case "-":
        return mayBeNull ? `(${name} != null ? ${name} : ${this.render(operand)})` : name;
      case ":+":
        return `(${plain} != "" ? ${this.render(operand)} : "")`;
      case "+":
        return mayBeNull ? `(${name} != null ? ${this.render(operand)} : "")` : this.render(operand);
      default:
        return plain;
    }
  }

  /** The `variable` blocks and the lines of the `.tfvars` file, for the variables that the output refers to. */
  declare(warnings: Diagnostic[]): Readonly<{ blocks: string[]; values: string[] }> {
    const [blocks, values]: string[][] = [[], []];
    for (const variable of this.variables.values()) {
      const { identifier, name, uses, value, span, setting } = variable;
      if (!identifier) continue;
      const fallback = defaultOf(variable);
      const demand = uses.find(isDemand);
      const reason = demand?.operand.replace(HOLES, "");
      blocks.push(
        block(`variable "${identifier}"`, [
          argument("description", reason ? literal(reason) : undefined),
          "type = string",
          fallback !== undefined && `default = ${fallback === null ? "null" : literal(fallback)}`,
          setting.isSecret && "sensitive = true",
          uses.some((use) => isDemand(use) && use.operator === ":?") &&
            block("validation", [
              `condition = var.${identifier} != ""`,
              `error_message = "${identifier} must not be empty."`,
            ]),
        ]),
      );
      const yields = value === "" && hasOneDefault(uses) && uses[0].operator === ":-";
      if (value !== undefined && !yields) values.push(`${identifier} = ${literal(value)}`);
      if (value === undefined && (demand || uses.some(({ operator, isNested }) => !operator && !isNested))) {
        const outcome = demand ? "a plan asks for it" : "it is empty";
        warnings.push(
          warning(
            span,
            "Variable is not set",
            `No file sets ${name}. Until you set the variable ${identifier}, ${outcome}.`,
          ),
        );
      }
    }
    return { blocks, values };
  }
}
