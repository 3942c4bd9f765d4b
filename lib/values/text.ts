const MAY_COMPOSE = /[^\0-\u02ff]/;

/** Terraform holds every string in Unicode's composed form, which text below U+0300 already has. */
export const normalize = (text: string): string => (MAY_COMPOSE.test(text) ? text.normalize() : text);

const HIGH_UNIT = /[\ud800-\uffff]/;

/** By code point, as UTF-8 bytes sort; `<` would put emoji before U+E000 to U+FFFF. */
export function compareStrings(left: string, right: string): number {
  if (left === right) return 0;
  if (HIGH_UNIT.test(left)) return compareCodePoints(left, right);
  return left < right ? -1 : 1;
}

function compareCodePoints(left: string, right: string): number {
  const shared = Math.min(left.length, right.length);
  for (let index = 0; index < shared; index++) {
    if (left.charCodeAt(index) !== right.charCodeAt(index)) return left.codePointAt(index)! - right.codePointAt(index)!;
  }
  return left.length - right.length;
}

const shortEscapes = new Map(Array.from('\x07\b\f\n\r\t\v"\\', (character, index) => [character, 'abfnrtv"\\'[index]]));

export function unicodeEscape(character: string): string {
  const code = character.codePointAt(0)!;
  return code > 0xffff ? `\\U${code.toString(16).padStart(8, "0")}` : `\\u${code.toString(16).padStart(4, "0")}`;
}

/** In double quotes with whatever is unprintable escaped, as Terraform shows strings. */
export function quote(text: string): string {
  if (/^[ !#-[\]-~]*$/.test(text)) return `"${text}"`;
  const escaped = text.replace(/["\\]|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu, (character) => {
    if (shortEscapes.has(character)) return `\\${shortEscapes.get(character)}`;
    return character < "\x80" ? unicodeEscape(character).replace("u00", "x") : unicodeEscape(character);
  });
  return `"${escaped}"`;
}
