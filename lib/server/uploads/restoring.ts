import { type FileSet, isConfiguration } from "@/lib/config/load/file-kinds";
import { unlessInvalid } from "@/lib/hcl/diagnostic";
import { decode, maskSource, PLACEHOLDER, secretDefaults } from "@/lib/secrets/source/masking";
import { findSecretVariables, type SecretVariables } from "@/lib/secrets/source/variables";
import { refuse } from "@/lib/server/errors";

/** `names` are the variables that got their defaults back. */
function withDefaults(path: string, edited: Buffer, original?: Buffer): { content: Buffer; names: string[] } {
  const names: string[] = [];
  if (!original || !isConfiguration(path)) return { content: edited, names };
  const defaults = new Map(unlessInvalid(() => secretDefaults(decode(path, original), () => true)));
  const text = String(edited).replace(PLACEHOLDER, (placeholder, name: string) => {
    const span = defaults.get(name);
    if (!span) return placeholder;
    names.push(name);
    return span.file.text.slice(span.start, span.end);
  });
  return { content: Buffer.from(text), names };
}

/** Puts the secrets of the `originals` back into edited copies of their masked text, as long as they stay masked there. */
export function restoreSecrets(edited: FileSet, originals: FileSet): FileSet {
  const restored = new Map(
    Array.from(edited, ([path, file]) => [
      path,
      { ...file, ...withDefaults(path, file.content, originals.get(path)?.content) },
    ]),
  );
  const [before, after] = [findSecretVariables(originals), findSecretVariables(new Map([...originals, ...restored]))];
  for (const [path, { content, names }] of restored) {
    if (names.length === 0) continue;
    const maskedIn = (text: Buffer, secrets: SecretVariables): string[] => {
      const shown = maskSource(path, text, "viewer", secrets);
      return "text" in shown ? Array.from(shown.text.matchAll(PLACEHOLDER), ([, name]) => name) : names;
    };
    // A default that was masked only until its module was fetched may be no secret by now.
    const [was, is] = [maskedIn(originals.get(path)!.content, before), maskedIn(content, after)];
    const bared = names.find((name) => was.includes(name) && !is.includes(name));
    if (bared)
      refuse(
        "invalid",
        `The default of ${bared} in ${path} is a secret. Keep the variable's name and what makes it sensitive, or type a new default.`,
      );
  }
  return restored;
}
