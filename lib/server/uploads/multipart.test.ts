import { buffer } from "node:stream/consumers";
import { isDeepStrictEqual } from "node:util";
import { gunzipSync, gzipSync } from "node:zlib";
import { pack } from "tar-stream";
import { describe, expect, test, vi } from "vitest";
import { ZipFile } from "yazl";
import { Refusal } from "@/lib/server/errors";
import { fileSet } from "@/lib/server/testing";
import { readForm } from "./multipart";
import { rootFolders, withoutTopFolder } from "./roots";

async function upload(parts) {
  const body = new FormData();
  for (const [name, content] of parts) body.append("files", new Blob([content]), name);
  const { files } = await readForm(new Request("http://localhost/", { method: "POST", body }));
  return Object.fromEntries(
    Array.from(withoutTopFolder(files), ([path, { content, link }]) => [
      path,
      link ? { linkTo: link } : String(content),
    ]),
  );
}

// An entry is a file's text, or `{ linkTo }`.
const archives = {
  async "a.tar.gz"(entries) {
    const tar = pack();
    for (const [name, entry] of Object.entries<never>(entries)) {
      if (entry["linkTo"]) tar.entry({ name, type: "symlink", linkname: entry["linkTo"] });
      else tar.entry({ name }, entry);
    }
    tar.finalize();
    return gzipSync(await buffer(tar), { level: 1 });
  },
  async "a.zip"(entries) {
    const zip = new ZipFile();
    // yazl will not write a path that leaves the archive, so those are patched in afterwards.
    for (const [name, entry] of Object.entries<never>(entries)) {
      zip.addBuffer(Buffer.from(entry["linkTo"] ?? entry), name.replace("../", "UP/"), {
        mode: entry["linkTo"] ? 0o120777 : 0o100644,
        compressionLevel: 1,
      });
    }
    zip.end();
    return Buffer.from((await buffer(zip.outputStream)).toString("latin1").replaceAll("UP/", "../"), "latin1");
  },
};

describe.each(Object.entries(archives))("%s", (name, make) => {
  const unpacked = async (entries) => upload([[name, await make(entries)]]);

  test("loses its top folder and its clutter, and keeps its names", async () => {
    const clutter = {
      "__MACOSX/app/._main.tf": "x",
      "app/.DS_Store": "x",
      "app/.git/HEAD": "x",
      "app/.terraform/providers/p": "x",
    };
    const kept = { "app/main.tf": "a", "app/сайт/index.html": "b", "app/.terraform/modules/modules.json": "c" };
    expect(await unpacked({ ...clutter, ...kept })).toEqual({
      "main.tf": "a",
      "сайт/index.html": "b",
      ".terraform/modules/modules.json": "c",
    });
  });

  test.each([
    { "dev/common": { linkTo: "../shared" }, "shared/b.tf": { linkTo: "a.tf" }, "shared/a.tf": "a" },
    { "a/up": { linkTo: ".." }, loop: { linkTo: "loop" }, dangling: { linkTo: "missing" }, "main.tf": "a" },
    { "app/Dockerfile": "a", "app/logs/out": { linkTo: "/dev/stdout" }, "main.tf": "a" },
    { "top/a.tf": "a", "top/b.tf": { linkTo: "../top/a.tf" } },
  ])("keeps the links of %j", async (entries) => expect(await unpacked(entries)).toEqual(entries));

  test.each([
    [{ "../main.tf": "" }, "The path ../main.tf leads outside the upload"],
    [{ key: { linkTo: "/somewhere/else" } }, "The link key points outside the upload"],
    [{ "a/key": { linkTo: "../../key" } }, "The link a/key points outside the upload"],
    [{ "a/b/up": { linkTo: "../.." }, key: { linkTo: "a/b/up/../key" } }, "The link key points outside the upload"],
    [{ a: { linkTo: "b" }, "a/main.tf": "" }, "both a file and a folder named a"],
    [
      { "main.tf": "", ...Object.fromEntries([..."abcdefghij"].map((name) => [name, { linkTo: "." }])) },
      "too many names",
    ],
    [{ a: "", "a/b": "" }, "both a file and a folder named a"],
  ])("with %j is refused", (entries, message) => expect(unpacked(entries)).rejects.toThrow(message));

  test("that is cut short is refused", async () => {
    const whole = await make({ "main.tf": "x".repeat(5000) });
    await expect(upload([[name, whole.subarray(0, whole.length - 30)]])).rejects.toThrow(
      `The archive ${name} is broken`,
    );
  });

  test("counts what it unpacks to, but not a provider binary", async () => {
    const huge = Buffer.alloc(100 * 2 ** 20 + 1);
    await expect(unpacked({ huge })).rejects.toThrow("at most 100 MB");
    expect(await unpacked({ ".terraform/providers/aws": huge, "main.tf": "a" })).toEqual({ "main.tf": "a" });
  });
});

describe("a damaged archive", () => {
  const files = { "main.tf": "first", [`${"long/".repeat(30)}ü.tf`]: "second", "last.tf": "third" };
  const tar = async () => gunzipSync(await archives["a.tar.gz"](files));

  /** The places at which this damage goes unnoticed, though it changes the files. */
  async function misread(name, whole, step, damage) {
    const places = [];
    for (let at = 0; at < whole.length; at += step) {
      const read = await upload([[name, damage(Buffer.from(whole), at)]]).catch((error) => {
        expect(error).toBeInstanceOf(Refusal);
        return files;
      });
      if (!isDeepStrictEqual(read, files)) places.push(at);
    }
    return places;
  }
  const cut = (bytes, at) => bytes.subarray(0, at);
  const flip = (bytes, at) => ((bytes[at] ^= 1), bytes);

  test.each(Object.keys(archives))("%s with any one byte changed is refused, or whole", async (name) =>
    expect(await misread(name, await archives[name](files), 1, flip)).toEqual([]),
  );

  test.each(Object.keys(archives))("%s that is cut anywhere is refused", async (name) =>
    expect(await misread(name, await archives[name](files), 7, cut)).toEqual([]),
  );

  test("a tar that is cut between two blocks is refused, even if it was compressed afterwards", async () => {
    expect(await upload([["a.tar", await tar()]])).toEqual(files);
    expect(await misread("a.tar", await tar(), 256, cut)).toEqual([]);
    expect(await misread("a.tgz", await tar(), 512, (bytes, at) => gzipSync(cut(bytes, at)))).toEqual([]);
  });

  test("a tar with a hole in the place of an entry is refused", async () =>
    expect(upload([["a.tar", (await tar()).fill(0, 0, 1024)]])).rejects.toThrow("goes on after its end marker"));

  test("a zip names the file whose checksum is wrong", async () => {
    const zip = new ZipFile();
    zip.addBuffer(Buffer.from("count = 1"), "main.tf", { compress: false });
    zip.end();
    const bytes = await buffer(zip.outputStream);
    bytes.write("0", bytes.indexOf("count = 1") + 8);
    await expect(upload([["a.zip", bytes]])).rejects.toThrow("the checksum of main.tf is wrong");
  });

  test("a sparse file is refused, as its stored bytes are not its content", async () => {
    const sparse = pack();
    sparse.entry({ name: "main.tf", pax: { "GNU.sparse.major": "1" } } as never, "a map of holes");
    sparse.finalize();
    await expect(upload([["a.tar", await buffer(sparse)]])).rejects.toThrow("main.tf is a sparse");
  });
});

test("a tar's hard link is a copy", async () => {
  const tar = pack();
  tar.entry({ name: "a.tf" }, "a");
  tar.entry({ name: "b.tf", type: "link", linkname: "./a.tf" });
  tar.finalize();
  expect(await upload([["a.tar", await buffer(tar)]])).toEqual({ "a.tf": "a", "b.tf": "a" });
});

test("an archive beside other files is just a file", async () => {
  expect(
    await upload([
      ["site.zip", "zip"],
      ["main.tf", "a"],
    ]),
  ).toEqual({ "site.zip": "zip", "main.tf": "a" });
});

test("the limits are settings", async ({ onTestFinished }) => {
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv("PLANDOCK_MAX_UPLOAD_MB", "1").stubEnv("PLANDOCK_MAX_UPLOAD_FILES", "2");
  await expect(upload([["a", "x".repeat(2 ** 20 + 1)]])).rejects.toThrow("at most 1 MB");
  await expect(upload(["a", "b", "c"].map((name) => [name, ""]))).rejects.toThrow("at most 2 files");
  expect(await upload(["a", "b"].map((name) => [name, ""]))).toEqual({ a: "", b: "" });
});

test("backslashes are folders", async () => {
  expect(
    await upload([
      ["main.tf", "a"],
      ["modules\\db\\main.tf", "b"],
    ]),
  ).toEqual({ "main.tf": "a", "modules/db/main.tf": "b" });
});

test.each([
  [[["/main.tf", ""]], "leads outside"],
  [[["C:\\main.tf", ""]], "leads outside"],
  [
    [
      ["main.tf", ""],
      ["./main.tf", ""],
    ],
    "two files named main.tf",
  ],
  [Array.from({ length: 5001 }, (_, index) => [`${index}.tf`, ""]), "at most 5,000 files"],
])("bad parts are refused (%#)", (parts, message) => expect(upload(parts)).rejects.toThrow(message));

test.each([
  ["application/json", "{}"],
  [
    "multipart/form-data; boundary=b",
    '--b\r\nContent-Disposition: form-data; name="files"; filename="main.tf"\r\n\r\ncut sh',
  ],
])("a broken %s body is refused", (type, body) =>
  expect(
    readForm(new Request("http://localhost/", { method: "POST", body, headers: { "Content-Type": type } })),
  ).rejects.toThrow("not a whole multipart/form-data upload"),
);

test.each([
  [{ "main.tf": "", "examples/a/main.tf": "" }, ["."]],
  [
    {
      "infra/main.tf": 'module "m" {\n source = "./db/"\n}',
      "infra/db/main.tf": "",
      "infra/.terraform/modules/x/main.tf": "",
    },
    ["infra"],
  ],
  [{ "dev/main.tf": "", "prod/main.tf.json": "" }, ["dev", "prod"]],
  [{ "main.tf~": "", ".#main.tf": "" }, []],
])("the roots of %j are %j", (files, roots) => expect(rootFolders(fileSet(files))).toEqual(roots));
