import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { Rows } from "@/components/diff/rows";
import { outlineReview } from "@/lib/review/diff/outline";
import { maskChange } from "@/lib/review/masking";
import { reviewPlan } from "@/lib/review/review";
import { changeOf, redact } from "@/lib/review/testing";
import { withImageNamed } from "./image-row";

const [OLD, NEW, NETWORK] = ["sha256:" + "a".repeat(64), "sha256:" + "b".repeat(64), "c".repeat(64)];
const CONFIG = "x1".repeat(12) + "z";

function review(before, after, { tag = 2, pin = undefined } = {}) {
  const kept = (address, value) => changeOf(address, "no-op", value, value);
  const changes = [
    changeOf("docker_container.web", "delete-create", `{ ${before} }`, `{ ${after} }`, { configured: ["image"] }),
    changeOf(
      "docker_image.a",
      "delete-create",
      `{ name = "shop:1", image_id = "${OLD}" }`,
      `{ name = "shop:${tag}", image_id = later }`,
      { image: pin },
    ),
    kept("docker_network.a", `{ name = "backend", id = "${NETWORK}" }`),
    kept("docker_config.a", `{ name = "site", id = "${CONFIG}" }`),
  ];
  const graph = [{ id: "docker_container.web", kind: "resource", needs: ["docker_image.a"] }];
  return reviewPlan({ changes, drift: [], outputs: [], priorState: { records: new Map() } }, graph, redact);
}

function shown(before, after, { whole = false, ...options } = {}) {
  const { entries, details } = outlineReview(review(before, after, options));
  const { rows, names } = withImageNamed(entries[0], details[0]);
  const html = renderToStaticMarkup(createElement(Rows, { rows, naming: { names, whole } }));
  return html
    .split("<dd")[1]
    .replace(/^[^>]*>|<[^>]*>/g, "")
    .replaceAll("&quot;", '"')
    .trim();
}

const image = [`image = "${OLD}"`, "image = later"];

test.each([
  [...image, {}, "shop:1 (aaaaaaa) → shop:2"],
  [...image, { pin: { name: "shop:2", digest: NEW } }, "shop:1 (aaaaaaa) → shop:2 (bbbbbbb)"],
  [...image, { tag: 1 }, "shop:1 (aaaaaaa) → shop:1 (its digest is known after apply)"],
  [...image, { whole: true }, `shop:1 (${OLD}) → shop:2`],
  ['net = "host"', `net = "${NETWORK}"`, {}, '"host" → backend (ccccccc)'],
  ["ids = null", `ids = ["${CONFIG}", "${"y".repeat(25)}"]`, {}, `["site (x1x1x1x)", "${"y".repeat(25)}"]`],
  ['a = "b"', `a = "web@${NEW}"`, {}, '"b" → "web@sha256:bbbbbbb…"'],
  [`a = "${"d".repeat(64)}"`, `a = "${"d".repeat(63)}e"`, {}, `"${"d".repeat(64)}" → "${"d".repeat(63)}e"`],
])("%s to %s, with %j, reads %s", (before, after, options, expected) =>
  expect(shown(before, after, options)).toBe(expected),
);

test("a name that proves secret is not kept beside its id", () => {
  const [change] = review('net = "host"', `net = "${NETWORK}"`).changes;
  expect(JSON.stringify(change)).toContain("backend");
  expect(JSON.stringify(maskChange(change, (text) => text.replace("backend", "***")))).not.toContain("backend");
});
