import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { excerptScrubber } from "@/lib/secrets/scrubber";
import { tailOf } from "./log-tail";

const AT = "2026-01-31T09:30:00.000000000Z";
const SECRET = "QWERTY-ÜIOP-ZXCVB";
const [OUT, ERR] = [1, 2];
const FILLER = ".".repeat(16_384);

function frame(stream, text) {
  const [header, body] = [Buffer.from([stream, 0, 0, 0, 0, 0, 0, 0]), Buffer.from(`${AT} ${text}`)];
  header.writeUInt32BE(body.length, 4);
  return Buffer.concat([header, body]);
}

const read = (chunks, { hasTerminal = false, entries = 100 } = {}) =>
  tailOf(Readable.from(chunks), hasTerminal, { entries, characters: 50_000 }, excerptScrubber([SECRET]));
const shown = ({ lines }) => lines.map(({ text }) => text).join("\n");
const byteByByte = (buffer) => Array.from(buffer, (byte) => Buffer.from([byte]));

test("a secret is masked across frames, reads, colours and a line of the other stream", async () => {
  const log = [frame(OUT, "key QWERT\x1b[1mY-"), frame(ERR, "oops\n"), frame(OUT, "ÜIOP-ZXCVB!\n"), frame(OUT, "bye")];
  expect(await read(byteByByte(Buffer.concat(log)))).toEqual({
    lines: ["key (sensitive value)!", "oops", "bye"].map((text) => ({ at: AT, text })),
    isCut: false,
  });
  const typed = await read(byteByByte(Buffer.from(`key ${SECRET}\r\nbye\r\n`)), { hasTerminal: true });
  expect(shown(typed)).toBe("key (sensitive value)\nbye");
});

test("nothing shows of a secret that either end of the read cuts, wherever it does", async () => {
  for (let at = 1; at < SECRET.length; at++) {
    const printing = await read([frame(OUT, FILLER + SECRET.slice(0, at))]);
    const leaving = await read([frame(OUT, `${SECRET.slice(at)}${FILLER}\n`)], { entries: 1 });
    expect(shown(printing) + shown(leaving)).not.toMatch(/[A-ZÜ-]/);
  }
});

test("a whole log may begin as a secret ends", async () =>
  expect(shown(await read([frame(OUT, "ZXCVB is up\n")]))).toBe("ZXCVB is up"));

test.each([false, true])("of an endless line only the end is kept (terminal: %s)", async (hasTerminal) => {
  const chunks = [...Array(200).fill(FILLER), "end\n"].map((text) =>
    hasTerminal ? Buffer.from(text) : frame(OUT, text),
  );
  const { lines, ...rest } = await read(chunks, { hasTerminal, entries: 1000 });
  expect(rest).toEqual({ isCut: true, fitted: 4 });
  expect(lines).toHaveLength(1);
  expect(lines[0].text).toMatch(/^…\.{40000,50000}end$/);
});
