let segmenter: Intl.Segmenter | undefined;

/** What a reader takes for characters: "é" and a family emoji are one each. */
export function graphemes(text: string): string[] {
  if (!/[^\0-\u02ff]|\r/.test(text)) return text.split("");
  const english = (segmenter ??= new Intl.Segmenter("en"));
  // Segmenting takes quadratic time, so the text is first cut between plain characters, which never combine.
  const runs = text.split(/(?<=[\0-\f\x0e-\xa8\u0400-\u0482])(?=[\0-\xa8\u0400-\u0482])/);
  return runs.flatMap((run) => (run.length === 1 ? run : Array.from(english.segment(run), (part) => part.segment)));
}
