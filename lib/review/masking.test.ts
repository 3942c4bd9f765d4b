import { expect, test } from "vitest";
import { maskReview, withoutValues } from "./masking";
import { reviewPlan } from "./review";
import { changeOf, redact } from "./testing";

const side = (n) =>
  `{ id = "id${n}", name = "planted${n}", image = "planted:${n}", networks_advanced = [{ name = "planted" }], volumes = [{ volume_name = "planted", container_path = "/data" }] }`;
const key = "docker_container.web";
const plan = {
  changes: [changeOf(key, "delete-create", side(1), side(2))],
  drift: [],
  outputs: [],
  priorState: { records: new Map() },
  order: [
    { name: `${key} (destroy)`, after: [], deletes: [key] },
    { name: key, after: [] },
  ],
};

test.each([
  ["masking", (review) => maskReview(review, (text) => text.replaceAll("planted", "(sensitive value)"))],
  ["a purge", withoutValues],
])("%s leaves a name or an image in no part of a review", (_what, erase) => {
  const review = reviewPlan(plan, [], redact);
  expect(JSON.stringify(review.order)).toContain("planted1");
  expect(JSON.stringify(erase(review))).not.toContain("planted");
});
