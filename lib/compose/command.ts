import type { Entry } from "./entry";
import { list } from "./hcl";
import { HOLE } from "./variables";

const unescaped = (letter: string): string => (letter === "n" ? "\n" : letter === "t" ? "\t" : letter);

/** Splits a command as Compose does, which runs no shell. A variable stays one while its value is within a word. */
function wordsOf(entry: Entry): Readonly<{ text: string; isQuoted: boolean }[]> {
  const words = [];
  const rest = Array.from(entry.text()).reverse();
  let word: { text: string; isQuoted: boolean } | undefined;
  let quote = "";
  for (let next = rest.pop(); next !== undefined; next = rest.pop()) {
    const special = quote === "'" ? /'/ : quote ? /["\\]/ : /[\s"'\\]/;
    if (HOLE.test(next) && special.test(entry.reading.variables.current(next))) {
      for (const character of Array.from(entry.settled(next)).reverse()) rest.push(character);
    } else if (!quote && /[ \t\r\n]/.test(next)) word = undefined;
    else if (!quote && /[;&|<>]/.test(next)) {
      // A number before `>` is a file descriptor, and no argument.
      if (next === ">" && /^\d/.test(word?.text ?? "")) words.pop();
      entry.warn(
        "Command cut short",
        `ends at its first ${next}, as it does in Compose, which runs no shell. Wrap it in sh -c '…' to run the rest`,
      );
      break;
    } else {
      if (!word) words.push((word = { text: "", isQuoted: false }));
      if (next === "\\" && quote !== "'") word.text += unescaped(rest.pop() ?? entry.refuse("ends in a backslash"));
      else if (next === quote) quote = "";
      else if (!quote && /["']/.test(next)) [quote, word.isQuoted] = [next, true];
      else word.text += next;
    }
  }
  return quote ? entry.refuse("has a quote that is not closed") : words;
}

/** The list for `command` or `entrypoint`, unless it is empty. */
export function commandOf(entry: Entry): string | undefined {
  if (!entry.isText) return list(entry.items().map((item) => item.string()));
  const words = wordsOf(entry);
  const { current } = entry.reading.variables;
  const [empty, bare] = [true, false].map((isQuoted) =>
    words.some((word) => word.isQuoted === isQuoted && !current(word.text)),
  );
  // A variable that is empty, and not in quotes, makes no word.
  if (bare && empty)
    return list(
      words
        .filter(({ text, isQuoted }) => isQuoted || current(text) || entry.settled(text))
        .map(({ text }) => entry.string(text)),
    );
  const written = list(words.map(({ text }) => entry.string(text)));
  return bare ? `compact(${written})` : written;
}
