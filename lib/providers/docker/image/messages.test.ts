import { PassThrough } from "node:stream";
import { expect, test } from "vitest";
import { follow } from "./messages";

async function followed(text) {
  const [stream, seen] = [new PassThrough({ highWaterMark: 1 }), []];
  const error = follow(Promise.resolve(stream), (message) => seen.push(message));
  for (const byte of Buffer.from(text)) {
    stream.write(Buffer.of(byte));
    await new Promise(setImmediate);
  }
  stream.end();
  return { error: await error, seen };
}

test.each([
  ['{"stream":"é"}\r\n\r\n{"id":"1"}\r\n', [{ stream: "é" }, { id: "1" }], undefined],
  ['{"id":"1"}\n{"errorDetail":{"message":"denied"}}\n', [{ id: "1" }], "denied"],
  ['{"error":"denied"}\n', [], "denied"],
])("%j, a byte at a time, gives %j and the error %s", async (text, seen, error) =>
  expect(await followed(text)).toEqual({ seen, error }),
);
