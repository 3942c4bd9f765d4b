import { expect, test } from "vitest";
import { created, kept } from "@/lib/review/findings/testing";
import { digestDiagnostics } from "./promoted";

const promoted = new Map([["docker_image.shop", { name: "shop@sha256:a", id: "sha256:a", digest: "sha256:a" }]]);

test.each([
  [created, "shop", '"docker.io/library/shop:1@sha256:a"', []],
  [created, "shop", '"shop@sha256:b"', ["error"]],
  [kept, "shop", '"shop@sha256:b"', ["warning"]],
  [created, "shop", '"other@sha256:b"', ["warning"]],
  [created, "shop", 'sensitive("shop@sha256:b")', ["warning"]],
  [created, "second", '"shop@sha256:a"', []],
  [created, "second", '"shop@sha256:b"', ["warning"]],
  [created, "shop", '"shop:2"', []],
])("a promotion is held to the digest that was tried: %#", (change, key, name, severities) => {
  const found = digestDiagnostics([change(`docker_image.${key}`, `{ name = ${name} }`)], promoted);
  expect(found.map(({ severity }) => severity)).toEqual(severities);
});
