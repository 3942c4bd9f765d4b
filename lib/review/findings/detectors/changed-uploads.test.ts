import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { newSince } from "@/lib/review/findings/finding";
import { created, deleted, findingsOf, hostWith, kept, refusing, replaced, said } from "@/lib/review/findings/testing";
import { changedUploads } from "./changed-uploads";

const digest = (text, kind = "sha256", encoding = "hex") => createHash(kind).update(text).digest(encoding);
/** `files` has the text at each container's id and path. */
const having = (files, rest?, source = "v1") => ({
  files: { read: () => Buffer.from(source) },
  host: {
    ...hostWith(rest),
    digestsAt: async (id, path) => files[id + path] && ["md5", "sha256"].map((kind) => digest(files[id + path], kind)),
  },
});
const app = (upload, rest = "", id = "app") => `{ id = "${id}", upload = [{ file = "/conf/a", ${upload} }], ${rest} }`;
const [v1, v2] = ['content = "v1"', 'content = "v2"'];
const inVolume = 'volumes = [{ volume_name = "conf", container_path = "/conf/" }]';
const LOST = "docker_container.app: What has been written to /conf/a since the upload will be lost.";

test.each([
  v1,
  'content_base64 = "djE="',
  `source = "a", source_hash = "${digest("v1")}"`,
  `source = "a", source_hash = "${digest("v1", "md5")}"`,
  `source = "a", source_hash = "${digest("v1", "sha256", "base64")}"`,
])("a container that goes takes its changes to an upload with %s along", async (upload) => {
  const changes = [deleted("docker_container.app", app(upload))];
  expect(await said(changedUploads, changes, having({ "app/conf/a": "v1" }))).toBe("");
  expect(await said(changedUploads, changes, having({}))).toBe("");
  expect(await said(changedUploads, changes, having({ "app/conf/a": "edited" }))).toBe(LOST);
});

test.each(["", inVolume])("a change that the configuration has taken over is no loss %s", async (rest) => {
  const changes = [replaced("docker_container.app", app(v1, rest), app(v2, rest))];
  expect(await said(changedUploads, changes, having({ "app/conf/a": "v1" }))).toBe("");
  expect(await said(changedUploads, changes, having({ "app/conf/a": "v2" }))).toBe("");
  expect(await said(changedUploads, changes, having({ "app/conf/a": "edited" }))).toBe(LOST);
});

test("a next version that is not yet known hides no change", async () => {
  const changes = [replaced("docker_container.app", app(v1, inVolume), app("content = later", inVolume))];
  expect(await said(changedUploads, changes, having({ "app/conf/a": "edited" }))).toBe(LOST);
});

test.each([
  [deleted("docker_container.app", app(v1, inVolume))],
  [replaced("docker_container.app", app(v1, inVolume), `{ ${inVolume} }`)],
  [replaced("docker_container.app", app('source = "a"'))],
  [replaced("docker_container.app", app(v1, inVolume)), replaced("docker_volume.conf", '{ name = "conf" }')],
])("nothing is said of a file that stays, has no digest, or goes with its volume, case %#", async (...changes) =>
  expect(await said(changedUploads, changes, having({ "app/conf/a": "edited" }))).toBe(""),
);

test("a source_hash counts only if the configuration shows that it is the file's digest", async () => {
  const hashed = (hash, rest?) => app(`source = "a", source_hash = "${hash}"`, rest);
  const of = (change, found) => said(changedUploads, [change], having({ "app/conf/a": found }, {}, "v2"));
  for (const rest of ["", inVolume]) {
    const [old, next] = ["v1", "v2"].map((text) => hashed(digest(text), rest));
    expect(await of(replaced("docker_container.app", old, next), "v1")).toBe("");
    expect(await of(replaced("docker_container.app", old, next), "edited")).toBe(LOST);
    const commit = hashed(digest("a commit", "sha1"), rest);
    expect(await of(replaced("docker_container.app", commit), "v1")).toBe("");
    expect(await of(replaced("docker_container.app", commit, next), "v1")).toBe("");
    expect(await of(deleted("docker_container.app", commit), "v1")).toBe("");
  }
});

test("what the apply itself uploads is no change", async () => {
  const to = (upload) => [replaced("docker_container.app", app(v1, inVolume), app(upload, inVolume))];
  const subject = having({ "app/conf/a": "v2" }, {}, "v2");
  expect(await said(changedUploads, to('source = "a"'), subject)).toBe("");
  expect(await said(changedUploads, to("content = later"), { ...subject, sent: new Set([digest("v2")]) })).toBe("");
});

test("the approved loss of one file does not cover another, even if both paths are secret", async () => {
  const upload = ["a", "b"].map((name) => `{ file = sensitive("/${name}"), ${v1} }`);
  const changes = [replaced("docker_container.app", `{ id = "app", upload = [${upload}] }`)];
  const found = (a, b) => findingsOf(changedUploads, changes, having({ "app/a": a, "app/b": b }));
  const unapproved = newSince(await found("edited", "v1"));
  expect(unapproved(await found("edited again", "v1"))).toEqual([]);
  expect(unapproved(await found("v1", "edited"))).toHaveLength(1);
  expect(unapproved(await found("edited", "edited"))).toHaveLength(1);
  expect(JSON.stringify(await found("edited", "edited"))).not.toMatch(/\/[ab]/);
  expect(newSince(await found("edited", "edited"))(await found("v1", "edited"))).toEqual([]);
});

test("a new container's upload is compared with the volume, through another container if there is one", async () => {
  const made = created("docker_container.app", app(v1, inVolume));
  const other = kept("docker_container.b", '{ id = "b", mounts = [{ source = "conf", target = "/in" }] }');
  expect(await said(changedUploads, [made, other], having({ "b/in/a": "edited" }))).toBe(LOST);
  expect(await said(changedUploads, [made, other], having({ "b/in/a": "v1" }))).toBe("");
  const volume = [{ name: "conf" }];
  expect(await said(changedUploads, [made], having({}, { volume }))).toContain("may overwrite");
  expect(await said(changedUploads, [made], having({}, { volume, sizes: { conf: 0 } }))).toBe("");
  expect(await said(changedUploads, [made], having({}))).toBe("");
});

test("a file that cannot be read is said to be unchecked", async () => {
  const host = { ...hostWith(), digestsAt: refusing("Forbidden.") };
  expect(await said(changedUploads, [deleted("docker_container.app", app(v1))], { host })).toContain(
    "Not checked for data-loss. Forbidden.",
  );
});
