import { isUtf8 } from "node:buffer";
import { t } from "@/lib/values/type";
import { fn, failFunction } from "./define";
import { library } from "./libraries";
import { onText } from "./strings";

export function decodeBase64(text: string, argument?: number): Buffer {
  const compact = text.replace(/[\r\n]/g, "");
  const isValid = compact.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(compact);
  return isValid ? Buffer.from(compact, "base64") : failFunction("the text is not base64", argument);
}

/** Not Node's zlib: that is the system's in some builds of Node, and other bytes would replace a resource. */
function deflate(text: string): Uint8Array[] {
  // zlib finds no repeat of its very first byte, as Terraform does; a dictionary of a byte that no text has moves that.
  const stream = new (library("pako").Deflate)({ raw: true, legacyHash: false, dictionary: Buffer.of(0xff) });
  const chunks: Uint8Array[] = [];
  stream.onData = (chunk) => chunks.push(chunk);
  stream.push(Buffer.from(text), library("pako").Z_SYNC_FLUSH);
  return chunks;
}

/** Framed as Terraform frames it: no time or system in the header, and a flush before an empty last block. */
function gzip(text: string): Buffer {
  const header = Buffer.from("1f8b08000000000000ff", "hex");
  const lastBlock = Buffer.from("010000ffff", "hex");
  const checksumAndSize = library("node:zlib").gzipSync(text, { level: 0 }).subarray(-8);
  return Buffer.concat([header, ...deflate(text), lastBlock, checksumAndSize]);
}

function codec(name: string): Readonly<{ encode(text: string): Buffer; decode(bytes: Buffer): string }> {
  const iconv = library("iconv-lite");
  if (/^(base64|hex|binary|utf8|utf16(le|be)?)$/i.test(name) || !iconv.encodingExists(name))
    failFunction("it is not the IANA name of a supported encoding", 1);
  const hasMark = name.toUpperCase() === "UTF-16";
  return {
    encode: (text) => iconv.encode(text, hasMark ? "utf-16be" : name, { addBOM: hasMark }),
    decode: (bytes) => iconv.decode(bytes, hasMark && bytes[0] !== 0xff ? "utf-16be" : name, { stripBOM: hasMark }),
  };
}

const percentEncoded = (text: string): string =>
  encodeURIComponent(text).replace(/[!'()*]/g, (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`);

export const encodingFunctions = {
  base64encode: onText((text) => Buffer.from(text).toString("base64")),
  base64decode: onText((text) => {
    const bytes = decodeBase64(text);
    return isUtf8(bytes) ? bytes.toString() : failFunction("the decoded bytes are not UTF-8 text");
  }),
  base64gzip: onText((text) => gzip(text).toString("base64")),
  urlencode: onText((text) => percentEncoded(text).replaceAll("%20", "+")),
  textencodebase64: fn({ string: t.string, encoding: t.string }, t.string, ({ string, encoding }) => {
    const { encode, decode } = codec(encoding);
    const bytes = encode(string);
    return decode(bytes) === string
      ? bytes.toString("base64")
      : failFunction("it has characters that the encoding lacks", 0);
  }),
  textdecodebase64: fn({ source: t.string, encoding: t.string }, t.string, ({ source, encoding }) => {
    const text = codec(encoding).decode(decodeBase64(source, 0));
    return text.includes("\ufffd") ? failFunction("its bytes are not text in that encoding", 0) : text;
  }),
};
