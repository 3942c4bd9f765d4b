import { fail, warning } from "@/lib/hcl/diagnostic";
import type { SourceFile } from "@/lib/hcl/source";
import type { Reading } from "./entry";
import { interpolate, substitute } from "./interpolation";

export type Settings = ReadonlyMap<string, string>;

const MAX_VALUE = 1 << 20;
const ESCAPES = new Map(Array.from('abfnrtv"\\', (letter, index) => [letter, '\x07\b\f\n\r\t\v"\\'[index]]));

const unescape = (text: string): string =>
  text.replace(/\\(0[0-3][0-7]{2}|.)/gs, (whole, code: string) => {
    if (code.length > 1) return String.fromCharCode(parseInt(code, 8));
    return code === "$" ? "$$" : (ESCAPES.get(code) ?? whole);
  });

/** Reads `.env` or an `env_file`. In a reference, `outer` comes before the file's own earlier lines. */
export function readEnvFile(
  file: SourceFile,
  outer: Settings,
  { variables, warnings }: Reading,
  isRaw = false,
): Settings {
  const { text, name: origin } = file;
  const settings = new Map<string, string>();
  const line = isRaw
    ? /\s+|#.*|(?<name>[^\s=]+)(?:=(?<plain>.*)|$)/my
    : /\s+|#.*|(?:export[ \t]+)?(?<name>[\p{L}\p{N}_.[\]-]+)[ \t]*(?:$|[=:][ \t]*(?:"(?<double>(?:\\[^]|[^"\\])*)"|'(?<single>(?:\\[^]|[^'\\])*)'|(?![ \t"'])(?<plain>.*)))/muy;
  while (line.lastIndex < text.length) {
    const start = line.lastIndex;
    // The line may hold a secret, so a message has its number and does not quote it.
    const number = (): number => text.slice(0, start).split("\n").length;
    const refuse = (problem: string): never =>
      fail(undefined, "Invalid environment file", `${origin}:${number()}: ${problem}`);
    const match = line.exec(text) ?? refuse("Write NAME=value, and close any quote.");
    const { name, double, single, plain } = match.groups!;
    if (!name) continue;
    const sources: [string, string][] = [];
    const expand = (template: string): string => {
      let size = 0;
      return interpolate(
        template,
        ({ name: wanted, operator, operand, isNested }) => {
          const value = outer.get(wanted) ?? settings.get(wanted);
          if (!isNested && (operator === "?" ? value === undefined : operator === ":?" && !value))
            refuse(`${name} needs a variable that has no value.`);
          if (value === undefined && !operator && !isNested) {
            const detail = `${origin}:${number()}: ${name} refers to a variable that no file sets, so that part is empty. Single quotes keep a dollar sign.`;
            warnings.push(warning(undefined, "Variable is not set", detail));
          }
          const result = substitute(value, operator, operand);
          if (result && !operator.endsWith("+")) sources.push([wanted, result]);
          return (size += result.length) > MAX_VALUE ? refuse(`${name} comes to more than 1 MB.`) : result;
        },
        refuse,
      );
    };
    let value: string | undefined = single?.replaceAll("\\'", "'");
    if (double !== undefined) value = expand(unescape(double));
    if (plain !== undefined) value = isRaw ? plain : expand(plain.split(" #")[0].trimEnd());
    value ??= outer.get(name);
    if (value) variables.derive(name, value, sources);
    if (value !== undefined) settings.set(name, value);
    else if (!settings.has(name)) {
      const detail = `${origin}:${number()}: ${name} takes its value from the shell, and is left out.`;
      warnings.push(warning(undefined, "Variable is not set", detail));
    }
  }
  return settings;
}
