/** Segmenting takes quadratic time, so long text goes through in pieces. */
const PIECE = 500;

let segmenter: Intl.Segmenter | undefined;

/** What a reader takes for characters: "é" and a family emoji are one each. */
export function graphemes(text: string): string[] {
  if (!/[^\0-\u02ff\u0400-\u0482]|\r/.test(text)) return text.split("");
  segmenter ??= new Intl.Segmenter("en");
  const result: string[] = [];
  for (let start = 0; start < text.length;) {
    const found = Array.from(segmenter.segment(text.slice(start, start + PIECE)), ({ segment }) => segment);
    // The cut may have split the last character, and with it parted the one before from its mark.
    const whole = start + PIECE < text.length && found.length > 2 ? found.slice(0, -2) : found;
    result.push(...whole);
    start += whole.join("").length;
  }
  return result;
}
