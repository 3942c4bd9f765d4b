import { isUtf8 } from "node:buffer";
import { fail } from "./diagnostic";
import type { SourceFile } from "./source";

const decoder = new TextDecoder();

/** Drops a byte order mark. Bytes that are not UTF-8 are an error later, and only outside comments. */
export function sourceFile(name: string, bytes: Uint8Array): SourceFile {
  if (isUtf16(bytes)) {
    const detail = `${name} is saved as UTF-16, which PowerShell's ">" and Notepad's "Unicode" write. Save it as UTF-8.`;
    fail({ file: { name, text: "" }, start: 0, end: 0 }, "Invalid character encoding", detail);
  }
  const text = decoder.decode(bytes);
  // Read as one line, all after its first comment would be lost, and the plan would destroy that.
  if (!text.includes("\n") && /(#|\/\/).*\r./.test(text)) {
    const detail = `The lines of ${name} end in CR alone, as on classic Mac OS. Save it with LF or CRLF line endings.`;
    fail({ file: { name, text: "" }, start: 0, end: 0 }, "Invalid line endings", detail);
  }
  return isUtf8(bytes) ? { name, text } : { name, text, lossy: true };
}

const isUtf16 = ([first, second, third, fourth]: Uint8Array): boolean =>
  (first === 0xff && second === 0xfe) ||
  (first === 0xfe && second === 0xff) ||
  (first === 0 && third === 0) ||
  (second === 0 && fourth === 0);
