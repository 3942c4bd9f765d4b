// One large value is in a plan many times: before and after, in state, and in each output that repeats it.
// JSON and V8's serializer would each write every one of those, and read every one back as a string of its own.
import { remember } from "./maps";

/** The hash of a stored record depends on these two, so a change to either shows some records as changed. */
const [SHORTEST, MOST_OF_A_LENGTH] = [2 ** 16, 16];

type Path = readonly (string | number)[];
type Container = Record<string | number, unknown>;

/** `rest` has an empty string at each `to`, which stands for the string at `from`. */
type Folded = Readonly<{ repeatedStrings: readonly Readonly<{ from: Path; to: Path }>[]; rest: unknown }>;

const isContainer = (value: unknown): value is Container =>
  Array.isArray(value) || (!!value && Object.getPrototypeOf(value) === Object.prototype);

/** The value itself, unless a long string repeats in its arrays and plain objects. The value is left as it was. */
export function foldRepeats<Value>(value: Value): Value | Folded {
  // V8 hashes a long string by its length alone, so a Map of the strings could take quadratic time.
  const byLength = new Map<number, { text: string; from: Path }[]>();
  const repeatedStrings: Folded["repeatedStrings"][number][] = [];
  const path: (string | number)[] = [];

  function foldString(text: string): string {
    const earlier = remember(byLength, text.length, () => []);
    const same = earlier.find((one) => one.text === text);
    if (same) repeatedStrings.push({ from: same.from, to: [...path] });
    else if (earlier.length < MOST_OF_A_LENGTH) earlier.push({ text, from: [...path] });
    return same ? "" : text;
  }

  function fold(part: unknown): unknown {
    if (typeof part === "string") return part.length < SHORTEST ? part : foldString(part);
    if (typeof part !== "object" || !isContainer(part)) return part;
    let copy: Container | undefined;
    for (const key of Array.isArray(part) ? part.keys() : Object.keys(part)) {
      path.push(key);
      const folded = fold(part[key]);
      path.pop();
      if (Object.is(folded, part[key])) continue;
      copy ??= (Array.isArray(part) ? [...part] : { ...part }) as Container;
      copy[key] = folded;
    }
    return copy ?? part;
  }

  const rest = fold(value);
  return repeatedStrings.length > 0 ? { repeatedStrings, rest } : value;
}

export const foldedJson = (value: unknown): string => JSON.stringify(foldRepeats(value));

/** Undoes `foldRepeats`, in place, on a value that has just been parsed. */
export function unfoldRepeats<Value>(parsed: unknown): Value {
  if (!isContainer(parsed) || !("repeatedStrings" in parsed)) return parsed as Value;
  const { repeatedStrings, rest } = parsed as Folded;
  const at = (path: Path): unknown =>
    path.reduce((part, key) => (isContainer(part) && Object.hasOwn(part, key) ? part[key] : undefined), rest);
  for (const { from, to } of repeatedStrings) {
    // A saved plan is a file, which anyone may have written.
    if (at(to) !== "") throw new SyntaxError("A repeated string has no place to go.");
    (at(to.slice(0, -1)) as Container)[to.at(-1)!] = at(from);
  }
  return rest as Value;
}

export const parseFoldedJson = <Value>(json: string): Value => unfoldRepeats(JSON.parse(json));
