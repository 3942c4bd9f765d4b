import { createHash, randomBytes } from "node:crypto";
import { expect, test, vi } from "vitest";
import { db, transaction } from "@/lib/server/database/client";
import { withDatabase } from "@/lib/server/testing";
import { blobHash, deleteBlobs, readFull, readRedacted, storeBlobs } from "./blobs";
import * as deltas from "./deltas";
import { addPart } from "./parts";
import { requireBlobs, stageBlobs } from "./staging";
import { keyedHash, seal } from "./vault";

withDatabase();

const noise = (seed) => createHash("sha256").update(String(seed)).digest();
const lines = (seed) => Array.from({ length: 500 }, (_, index) => `цена ${noise(`${seed} ${index}`).toString("hex")}`);
const asObjects = (edition) => edition.map((text) => ({ text }));
const bytesOf = async (hash) => {
  const { sealed, redacted } = await db().blob.findUnique({ where: { hash } });
  return sealed.length + (redacted?.length ?? 0);
};

test("an edition of a series takes the room of what differs, and reads back whole", async () => {
  const editions = [lines(1), lines(1).with(7, "edited"), lines(2), lines(2).slice(3), ["small"], lines(2).with(0, "")];
  const hashes = [];
  for (const edition of editions) {
    const blob = { full: edition.join("\n"), redacted: asObjects(edition), series: "one" };
    hashes.push(...(await transaction((tx) => storeBlobs(tx, [blob]))));
  }
  expect((await readFull(hashes)).map(String)).toEqual(editions.map((edition) => edition.join("\n")));
  expect(await readRedacted(hashes)).toEqual(editions.map(asObjects));
  const sizes = await Promise.all(hashes.map(bytesOf));
  expect(sizes.map((size) => size < 400)).toEqual([false, true, false, true, true, true]);
});

test("so does a file that is not text", async () => {
  const first = Buffer.concat(Array.from({ length: 2000 }, (_, index) => noise(index)));
  const files = [first, Buffer.concat([Buffer.from([0, 255]), first]), Buffer.alloc(3000), Buffer.alloc(0)];
  const hashes = [];
  for (const full of files) hashes.push(...(await transaction((tx) => storeBlobs(tx, [{ full, series: "two" }]))));
  expect(await readFull(hashes)).toEqual(files);
  expect(await bytesOf(hashes[1])).toBeLessThan(1500);
});

test("a large blob is stored in parts, also after a write of it was cut off, and goes with them", async () => {
  const [staged, inOneGo, old] = [1, 2, 3].map((extra) => randomBytes(2 ** 20 + extra));
  const hashes = [staged, inOneGo, old].map((full) => blobHash(keyedHash(full)));
  await transaction(async (tx) => {
    await addPart(tx, hashes[0], staged);
    await addPart(tx, hashes[1], inOneGo);
    await tx.blob.createMany({ data: { hash: hashes[2], sealed: seal(old) } });
  });
  await db().unusedBlob.createMany({ data: hashes.map((hash) => ({ hash, since: new Date() })) });
  expect(await stageBlobs([{ full: staged }, { full: old }])).toEqual([hashes[0], hashes[2]]);
  expect(await transaction((tx) => storeBlobs(tx, [{ full: inOneGo }]))).toEqual([hashes[1]]);
  expect((await readFull(hashes)).map((full) => blobHash(keyedHash(full)))).toEqual(hashes);
  expect(await db().blobPart.count()).toBe(6);
  expect(await db().unusedBlob.count()).toBe(0);

  await transaction((tx) => deleteBlobs(tx, hashes));
  expect(await db().blobPart.count()).toBe(0);
  await expect(transaction((tx) => requireBlobs(tx, hashes))).rejects.toThrow("Send them again");
});

test("a long redacted form is compressed, and is a base like any other", async () => {
  const long = asObjects([3, 4, 5, 6, 7, 8, 9, 10].flatMap(lines));
  const editions = [long, long.slice(1)];
  const hashes = [];
  for (const redacted of editions) hashes.push(...(await stageBlobs([{ full: "", redacted, series: "long" }])));
  expect(await readRedacted(hashes)).toEqual(editions);
  expect(await bytesOf(hashes[0])).toBeLessThan(JSON.stringify(long).length);
  expect(await bytesOf(hashes[1])).toBeLessThan(1000);
  await transaction((tx) => deleteBlobs(tx, [hashes[0]]));
  expect(await readRedacted([hashes[1]])).toEqual([editions[1]]);
});

test("the same blobs can be stored by several at once", async () => {
  const blobs = [randomBytes(2 ** 20 + 1), ...lines(11).map((line) => Buffer.from(line))].map((full) => ({ full }));
  const [hashes] = await Promise.all([
    stageBlobs(blobs),
    stageBlobs(blobs),
    transaction((tx) => storeBlobs(tx, blobs)),
  ]);
  expect((await readFull(hashes)).map(keyedHash)).toEqual(blobs.map(({ full }) => keyedHash(full)));
});

test("an edition whose base is deleted while its delta is made is stored whole", async () => {
  const [first, second] = [lines(12), lines(12).with(7, "edited")].map((edition) => edition.join("\n"));
  const bases = await stageBlobs([{ full: first, series: "gone" }]);
  const { deltaBetween } = deltas;
  vi.spyOn(deltas, "deltaBetween").mockImplementationOnce((...forms) => {
    void transaction((tx) => deleteBlobs(tx, bases));
    return deltaBetween(...forms);
  });
  const [hash] = await stageBlobs([{ full: second, series: "gone" }]);
  expect(await db().blob.findUnique({ where: { hash } })).toMatchObject({ baseHash: null });
  expect(String(await readFull([hash]))).toBe(second);
});

test("a large record that retention has begun to delete is whole once it is stored again", async () => {
  const record = { full: "x".repeat(2 ** 20 + 1), redacted: {} };
  const [hash] = await stageBlobs([record]);
  await db().blobPart.deleteMany({ where: { hash, position: 2 } });
  await stageBlobs([record]);
  expect((await readFull([hash]))[0].length).toBe(record.full.length);
});
