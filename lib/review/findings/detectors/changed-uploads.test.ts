import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { created, deleted, hostWith, kept, refusing, replaced, said } from "@/lib/review/findings/testing";
import { changedUploads } from "./changed-uploads";

const digest = (text, kind = "sha256", encoding = "hex") => createHash(kind).update(text).digest(encoding);
/** `files` has the text at each container's id and path. */
const having = (files, rest?) => ({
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
