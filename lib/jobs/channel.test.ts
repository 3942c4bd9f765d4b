import { randomBytes } from "node:crypto";
import { PassThrough } from "node:stream";
import { expect, test } from "vitest";
import { channelOver } from "./channel";

function sent(messages) {
  const pieces = [];
  const { post } = channelOver({ cork() {}, uncork() {}, write: (piece) => pieces.push(piece) });
  messages.forEach(post);
  return pieces;
}

function received(pieces, size) {
  const [socket, wire, messages] = [new PassThrough(), Buffer.concat(pieces), []];
  channelOver(socket).on((message) => messages.push(message));
  for (let start = 0; start < wire.length; start += size) socket.emit("data", wire.subarray(start, start + size));
  return messages;
}

test.each([1, 7, 10_000])("messages arrive whole and in order, in reads of %i bytes", (size) => {
  const files = new Map([0, 300, 1].map((length) => [`${length}.bin`, { content: randomBytes(length) }]));
  const messages = [{ files, at: new Date(), text: "é\ud800" }, undefined, new Error("no"), [Buffer.alloc(0)]];
  expect(received(sent(messages), size)).toEqual(messages);
});

test("bytes are sent with no copy, and what repeats is sent once", () => {
  const [content, text] = [randomBytes(100_000), "x".repeat(100_000)];
  const pieces = sent([[content, text, content, text]]);
  expect(pieces).toContain(content);
  expect(Buffer.concat(pieces).length).toBeLessThan(201_000);
  const [[first, firstText, second, secondText]] = received(pieces, 65_536);
  expect(first.equals(content)).toBe(true);
  expect(second).toBe(first);
  expect([firstText, secondText]).toEqual([text, text]);
});

test("a message that cannot be sent writes nothing", () => {
  const socket = new PassThrough();
  expect(() => channelOver(socket).post([new Uint32Array(1)])).toThrow("Only plain data and bytes");
  expect(socket.read()).toBeNull();
});
