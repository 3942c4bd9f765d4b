import { scrubber, SHORTEST_EMBEDDED, SHORTEST_STRAY } from "./scrubber";

/** Such as `postgres`, which a configuration is likely to use for other things too. */
export const isWord = (secret: string): boolean => /^[a-z_]+$/.test(secret);

/**
 * For a plan made elsewhere, which has no `concealed` flags: tells whether a text is, or holds, one of the secrets.
 * In a text that its author typed, a secret that is a plain word is taken for a coincidence unless it is the whole value.
 */
export function secretMatcher(secrets: Iterable<string>): (text: string, isTyped: boolean) => boolean {
  const whole = new Set([...secrets].filter(({ length }) => length >= SHORTEST_STRAY));
  const long = [...whole].filter(({ length }) => length >= SHORTEST_EMBEDDED);
  const [scrubAll, scrubUnusual] = [scrubber(long), scrubber(long.filter((secret) => !isWord(secret)))];
  return (text, isTyped) =>
    whole.has(text) ||
    whole.has(text.replace(/^[A-Za-z_][\w.-]*=/, "")) ||
    (isTyped ? scrubUnusual : scrubAll)(text) !== text;
}

/** A plan does not say which of a provider's arguments are secret, so their names must. */
export const isCredential = (name: string): boolean =>
  /(^|_)(password|passphrase|secret|token|credentials?|(secret|private|access|api|client|account)_?key(_file)?)$/i.test(
    name,
  );
