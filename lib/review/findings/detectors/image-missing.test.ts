import { expect, test } from "vitest";
import { created, hostWith, kept, refusing, said } from "@/lib/review/findings/testing";
import { imageMissing } from "./image-missing";

const host = hostWith({ images: ["local"], offered: ["remote"] });
const container = (image) => created("docker_container.a", `{ image = ${image} }`);

test.each([
  [[container('"typo"')], /^docker_container.a: The image typo is not on the host/],
  [[container('"sha256:abc"')], /an id cannot be pulled/],
  [[created("docker_image.a", '{ name = "typo" }'), container('"typo:latest"')], /^docker_image.a: [^\n]*$/],
  [[created("docker_service.a", '{ task_spec = [{ container_spec = [{ image = "typo" }] }] }')], /^docker_service.a/],
  [[created("docker_tag.a", '{ source_image = "remote", target_image = "x" }')], /does not pull/],
])("an image is missing, case %#", async (changes, message) =>
  expect(await said(imageMissing, changes, { host })).toMatch(message),
);

test.each([
  [[container('"local"')]],
  [[container('"remote"')]],
  [[container("later")]],
  [[kept("docker_container.a", '{ image = "typo" }')]],
  [[created("docker_image.a", '{ name = "built", build = [{ tag = ["also"] }] }'), container('"also:latest"')]],
  [
    [
      created("docker_image.a", '{ name = "remote" }'),
      created("docker_tag.a", '{ source_image = "remote", target_image = "x" }'),
      container('"x"'),
    ],
  ],
])("an image will be there, case %#", async (changes) => expect(await said(imageMissing, changes, { host })).toBe(""));

test("a registry that cannot be asked is not taken to lack the image", async () => {
  expect(
    await said(imageMissing, [container('"typo"')], { host: { ...host, canPull: refusing("No route.") } }),
  ).toMatch(/: Not checked for image-missing. No route.$/);
});

test("no one is asked for a sensitive name", async () => {
  expect(await said(imageMissing, [container('sensitive("typo")')], { host: { address: "host" } })).toMatch(
    /Not checked.*sensitive/,
  );
});
