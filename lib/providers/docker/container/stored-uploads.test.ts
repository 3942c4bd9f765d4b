import { Readable } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import tar from "tar-stream";
import { expect, test, vi } from "vitest";
import { sendStored, storedAmong, takeBackUploads } from "./stored-uploads";

/** A stopped container with a volume at /conf, and `files` by path. */
function engineWith(files, header = {}) {
  const Mounts = [
    { Type: "volume", Name: "conf", Source: "/volumes/conf", Destination: "/conf", RW: true },
    { Type: "bind", Source: "/srv", Destination: "/conf/fixed", RW: false },
  ];
  const container = {
    inspect: async () => ({ Id: "new", State: {}, HostConfig: {}, Mounts }),
    async getArchive({ path }) {
      const archive = tar.pack();
      if (path in files) archive.entry({ name: path, mode: 0o644, ...header }, files[path]);
      archive.finalize();
      return Readable.from([await buffer(archive)]);
    },
    async putArchive(archive) {
      const entries = tar.extract();
      entries.end(archive);
      for await (const entry of entries) {
        Object.assign(header, { mode: entry.header.mode, uid: entry.header.uid });
        files[entry.header.name] = await text(entry);
      }
    },
  };
  const call = (_doing, request) => request({ getContainer: () => container });
  return { call, find: call, endpoint: {}, container };
}
const upload = (path) => ({ path, mode: 0o644, content: Buffer.from("v2") });
const having = (block) => ({ id: "new", upload: [{ file: "/conf/a", ...block }] });
const LEFT = "The release's upload of /conf/a could not be taken back.";

test("only an upload into a writable mount waits for the old container's stop", async () => {
  const stored = await storedAmong(engineWith({}), "new", ["/a", "/conf/a", "/conf/fixed/a"].map(upload));
  expect([...stored.values()]).toEqual(["/volumes/conf/a"]);
});

test.each([
  ["puts back what was overwritten", "edited", "v2", "edited", undefined],
  ["keeps what was written since", "v1", "data", "data", LEFT],
  ["says nothing of an upload that changed nothing", "v2", "data", "data", undefined],
  ["names a file that was not there", undefined, "v2", "v2", LEFT],
  ["names a file that was too large to keep", "x".repeat(9 << 20), "v2", "v2", LEFT],
])("an undo %s", async (_, before, now, after, said) => {
  const files = before ? { "/conf/a": before } : {};
  const docker = engineWith(files);
  await sendStored(docker, { id: "new" }, await storedAmong(docker, "new", [upload("/conf/a")]), { isWatched: true });
  expect(files["/conf/a"]).toBe("v2");
  files["/conf/a"] = now;
  expect(await takeBackUploads(docker, having({ content: "v2" }), undefined, {})).toBe(said);
  expect(files["/conf/a"]).toBe(after);
});

const send = async (docker) =>
  sendStored(docker, { id: "new" }, await storedAmong(docker, "new", [upload("/conf/a")]), { isWatched: true });
const takeBack = (docker) => takeBackUploads(docker, having({ content: "v2" }), having({ content: "v1" }), {});

test("an undo leaves a file that the apply did not get to, though it has the new content", async () => {
  const files = { "/conf/a": "v2" };
  const docker = engineWith(files);
  await storedAmong(docker, "new", [upload("/conf/a")]);
  expect(await takeBack(docker)).toBeUndefined();
  expect(files["/conf/a"]).toBe("v2");
});

test.each(["v1", "v2"])(
  "an undo gives %s its owner and mode again, also after the release's chmod",
  async (content) => {
    const [files, header] = [{ "/conf/a": content }, { uid: 1000, mode: 0o2640 }];
    const docker = engineWith(files, header);
    await send(docker);
    header.mode = 0o600;
    expect(await takeBack(docker)).toBeUndefined();
    expect(files["/conf/a"]).toBe(content);
    expect(header).toEqual({ uid: 1000, mode: 0o2640 });
  },
);

test("an undo puts back a file whose upload was cut off", async () => {
  const files = { "/conf/a": "v1" };
  const docker = engineWith(files);
  vi.spyOn(docker.container, "putArchive").mockImplementationOnce(async () => {
    files["/conf/a"] = "v";
    throw new Error("no space left on device");
  });
  await expect(send(docker)).rejects.toThrow("no space");
  expect(await takeBack(docker)).toBeUndefined();
  expect(files["/conf/a"]).toBe("v1");
});

test.each([
  [{ content: "v1" }, "v2", "v1", undefined],
  [{ content: "v1" }, "data", "data", undefined],
  [{ source: "a" }, "v2", "v2", LEFT],
])("after a crash, an undo goes by the old block %j and the file %s", async (old, now, after, said) => {
  const files = { "/conf/a": now };
  expect(await takeBackUploads(engineWith(files), having({ content: "v2" }), having(old), {})).toBe(said);
  expect(files["/conf/a"]).toBe(after);
});
