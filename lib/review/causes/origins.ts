import { posix } from "node:path";
import { formatKey } from "@/lib/config/addresses/pattern";
import { positionAt, type Span } from "@/lib/hcl/source";
import type { Redactor } from "@/lib/secrets/redact";
import { expressionText, isIdentifier } from "@/lib/secrets/redacted";
import { containsConcealed, isConcealed, SECRET_TEXT } from "@/lib/values/flags";
import type { Path, Value } from "@/lib/values/value";
import type { Cause, CauseKind } from "./cause";
import { both, differingSteps, type Pair, partAt } from "./pairs";

export type Origin = Omit<Cause, "attribute"> &
  Readonly<{
    /** The sentence at the far end of a chain of replacements. */
    root?: string;
    /** The origin counts only if nothing else explains the change. */
    isLastResort?: boolean;
  }>;

// A reviewer reads no more than this, and without limits a long chain would cost its length squared.
const MOST_ORIGINS = 20;
const LONGEST_PATH = 40;
const LONGEST_VALUE = 60;

export const distinct = (origins: readonly Origin[]): Origin[] =>
  origins.length < 2
    ? origins.slice()
    : [...new Map(origins.map((origin) => [origin.sentence, origin])).values()].slice(0, MOST_ORIGINS);

/** The same origins, having reached one more node. */
export const via = (origins: readonly Origin[], node: string): Origin[] =>
  distinct(origins).map((origin) => {
    const { path } = origin;
    if (path.at(-1) === node) return origin;
    return { ...origin, path: [...(path.length < LONGEST_PATH ? path : path.toSpliced(LONGEST_PATH / 2, 1)), node] };
  });

const textOf = ({ file, start, end }: Span): string => file.text.slice(start, end);
const linesIn = (span: Span): string[] =>
  textOf(span)
    .split("\n")
    .map((line) => line.trim().replace(/,$/, ""));

const stepText = (step: Path[number]): string =>
  typeof step === "string" && isIdentifier(step) ? `.${step}` : formatKey(step);

/** Words the origins. `root` is the root module's folder in the upload. */
export class Origins {
  constructor(
    private readonly redact: Redactor,
    private readonly root: string,
  ) {}

  place({ file, start }: Span): NonNullable<Cause["location"]> {
    return { file: posix.join(this.root, file.name), line: positionAt(file, start).line };
  }

  of(kind: CauseKind, origin: string, sentence: string, span?: Span): Origin {
    return { kind, origin, sentence, location: span && this.place(span), path: [] };
  }

  /** Points at the first line that the old text does not have. */
  edit(old: Span | undefined, now: Span, sentence?: (place: string) => string): Origin {
    const known = new Set(old && linesIn(old));
    const added = linesIn(now).findIndex((line) => !known.has(line));
    const { file, line: first } = this.place(now);
    const location = { file, line: first + Math.max(added, 0) };
    const origin = `${file}:${location.line}`;
    return { kind: "edit", origin, sentence: sentence?.(origin) ?? `${origin} was edited`, location, path: [] };
  }

  file(path: string, verb: string): Origin {
    const file = posix.isAbsolute(path) ? path : posix.join(this.root, path);
    const location = verb === "changed" ? { file, line: 1 } : undefined;
    return { kind: "file", origin: file, sentence: `the file ${file} ${verb}`, location, path: [] };
  }

  /** `NAME.part VERB: old → new`, for the smallest part that holds the whole difference. */
  difference(name: string, verb: string, whole: Pair<Value>, path: Path): string {
    const parts = both(whole, (value) => partAt(value, path));
    // Even the keys of a secret are secret.
    if (whole.some(isConcealed) || parts.some(containsConcealed)) return `${name} ${verb} ${SECRET_TEXT}`;
    const [old, now] = parts;
    const isAlike =
      ("entries" in old && "entries" in now) ||
      ("items" in old && "items" in now && now.kind !== "set" && old.items.length === now.items.length);
    const steps = isAlike ? differingSteps(parts) : [];
    if (steps.length === 1) return this.difference(name, verb, whole, [...path, steps[0]]);
    const [from, to] = both(parts, (value) => {
      const text = [...expressionText(this.redact.value(value)).slice(0, 4 * LONGEST_VALUE)];
      return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE).join("")}…` : text.join("");
    });
    return `${name}${path.map(stepText).join("")} ${verb}${from === to ? "" : `: ${from} → ${to}`}`;
  }
}

export const sameText = (old: Span, now: Span): boolean => old === now || textOf(old) === textOf(now);
