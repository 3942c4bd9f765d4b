import { describe, expect, test } from "vitest";
import { reviewPlan } from "@/lib/review/review";
import { changeOf, redact } from "@/lib/review/testing";
import { phraseText } from "./phrase";
import { summarisePlan, summaryPhrases } from "./summary";

const ID = `sha256:${"a".repeat(64)}`;
const cause = (kind, origin, attribute, sentence = `${origin} changed`) => ({
  kind,
  origin,
  attribute,
  sentence,
  path: [],
});
const object = (name, rest = "") => `{ name = "${name}", ${rest} }`;
const created = (address, name) => changeOf(address, "create", "null", object(name));
const kept = (address, name) => changeOf(address, "no-op", object(name), object(name));
const deleted = (address, name, rest) => changeOf(address, "delete", object(name), "null", rest);
const replaced = (address, name, before, after, forcing) =>
  changeOf(address, "delete-create", object(name, before), object(name, after), { replacePaths: [[forcing]] });

function summaryOf(changes, causes = {}, inputs = {}, outputs = []) {
  const review = reviewPlan({ changes, drift: [], outputs, priorState: { records: new Map() } }, [], redact, causes);
  return summarisePlan(review, { findings: [], takesSnapshots: true, ...inputs });
}
const causesOf = (...args) => summaryOf(...args).causes.map((phrase) => phraseText(phrase));
const impactOf = (changes, inputs) => summaryOf(changes, {}, inputs).impact.map(({ phrase }) => phraseText(phrase));

describe("causes", () => {
  const image = changeOf(
    "docker_image.shop",
    "delete-create",
    object("acme/shop:1.0.0", `image_id = "${ID}"`),
    object("acme/shop:1.1.0", "image_id = later"),
    { replacePaths: [["name"]] },
  );
  const users = [
    ["docker_container.web", "web"],
    ["docker_container.worker[0]", "worker-1"],
    ["docker_container.worker[1]", "worker-2"],
  ];
  const bump = {
    "docker_image.shop": [cause("variable", "var.tag", "name")],
    ...Object.fromEntries(users.map(([key]) => [key, [cause("replacement", "docker_image.shop", "image")]])),
  };

  test("an image bump is one sentence, in services and versions", () => {
    const changes = users.map(([key, name]) => replaced(key, name, `image = "${ID}"`, "image = later", "image"));
    expect(causesOf([image, ...changes], bump)).toEqual([
      "acme/shop 1.0.0 → 1.1.0, set by var.tag, replaces web and worker ×2.",
    ]);
  });

  test("a second cause has its own sentence, and is not blamed for the replacement", () => {
    const sides = [`image = "${ID}", restart = "no"`, 'image = later, restart = "always"'];
    const web = replaced("docker_container.web", "web", ...sides, "image");
    const causes = {
      ...bump,
      "docker_container.web": [...bump["docker_container.web"], cause("edit", "main.tf:9", "restart")],
    };
    expect(causesOf([image, web], causes)).toEqual([
      "acme/shop 1.0.0 → 1.1.0, set by var.tag, replaces web.",
      'Changing restart "no" → "always" in main.tf:9 updates web.',
    ]);
  });

  test.each([
    [cause("file", "site.conf", "upload"), "A change to site.conf replaces web."],
    [cause("edit", "main.tf:4", "env"), 'Adding env["B"] in main.tf:4 replaces web.'],
    [cause("taint", "taint", "", "it is tainted"), "Replaces web, because it is tainted."],
  ])("%o", (one, sentence) => {
    const web = replaced("docker_container.web", "web", 'env = ["A=1"]', 'env = ["A=1", "B=2"]', "env");
    expect(causesOf([web], { "docker_container.web": [one] })).toEqual([sentence]);
  });

  test("a secret that an edit changes is not quoted", () => {
    const web = replaced("docker_container.web", "web", 'user = sensitive("a1")', 'user = sensitive("b2")', "user");
    expect(causesOf([web], { "docker_container.web": [cause("edit", "main.tf:4", "user")] })).toEqual([
      "A change to user in main.tf:4 replaces web.",
    ]);
  });

  test("what goes comes before what is new, and many of a type are counted", () => {
    const changes = [
      ...["a", "b", "c"].map((name) => created(`docker_network.${name}`, name)),
      created("docker_container.web", "web"),
      created("docker_image.web", "nginx"),
      created("random_id.a", ""),
      deleted("docker_volume.old", "old", { reason: "delete_because_no_resource_config" }),
    ];
    expect(causesOf(changes)).toEqual([
      "Destroys the volume old, because its block was removed.",
      "Creates web, 3 networks and random_id.a.",
    ]);
  });

  test("two edited lines of one argument are one cause, and a new instance has its reason", () => {
    const web = replaced("docker_container.web", "web", 'env = ["A=1"]', 'env = ["A=2", "B=2"]', "env");
    const workers = [kept("docker_container.w[0]", "w-1"), created("docker_container.w[1]", "w-2")];
    const causes = { "docker_container.web": [4, 5].map((line) => cause("edit", `main.tf:${line}`, "env")) };
    expect(causesOf([web, ...workers], causes)).toEqual([
      "A change to env in main.tf:4 replaces web.",
      "Creates w-2, because count is higher.",
    ]);
  });

  test("a thousand causes stay a few short sentences", () => {
    const keys = Array.from({ length: 1000 }, (_, index) => `docker_container.c${index}`);
    const changes = keys.map((key, index) => replaced(key, `c${index}`, 'user = "a"', 'user = "b"', "user"));
    const sentences = causesOf(changes, Object.fromEntries(keys.map((key) => [key, [cause("file", key, "user")]])));
    expect(sentences).toHaveLength(5);
    expect(sentences[4]).toBe(
      "For 996 more causes, it replaces c4, c5, c6, c7, c8, c9, c10, c11 and 988 more containers.",
    );
  });

  test("a plan with no change has no summary", () =>
    expect(summaryPhrases(summaryOf([kept("docker_container.web", "web")]))).toEqual([]));
});

describe("impact", () => {
  const none = { count: 0, some: [] };
  const outlook = { watch: { seconds: 30 }, restarts: none, stops: none, exceptions: [] };
  const web = replaced("docker_container.web", "web", 'user = "a"', 'user = "b"', "user");

  test("only what runs is said to stop", () => {
    expect(impactOf([web], { outlook })).toEqual([
      "No container will stop.",
      "No data is erased.",
      "Nothing becomes public.",
      "Watched for 30 s. If it fails it is undone automatically, wholly.",
    ]);
    const restarts = { count: 1, some: ["docker_container.web"] };
    expect(impactOf([web], { outlook: { ...outlook, restarts } })[0]).toBe("1 container will restart: web.");
    expect(impactOf([web], {})[0]).toBe("Stops web, if running.");
  });

  test("erased data, public ports and privileges are named", () => {
    const findings = [
      { code: "data-loss", severity: "danger", address: "docker_volume.db" },
      { code: "exposure", severity: "danger", address: "docker_container.web" },
      { code: "exposure", severity: "warning", address: "docker_container.web", port: "443" },
    ];
    const { impact } = summaryOf([web, deleted("docker_volume.db", "orders")], {}, { findings, takesSnapshots: false });
    expect(impact.slice(1).map(({ weight, phrase }) => [weight, phraseText(phrase)])).toEqual([
      ["grave", "Erases the data in the volume orders, with no snapshot."],
      ["grave", "Gives web more access to the host."],
      ["some", "Makes port 443 of web public."],
    ]);
  });

  test("no snapshot is promised for uploaded files", () => {
    const findings = [{ code: "data-loss", severity: "danger", address: "docker_container.web", isUploaded: true }];
    expect(impactOf([web], { findings })[1]).toBe("Loses any changes to the uploaded files of web.");
  });

  test("a renamed volume is erased under its old name", () => {
    const renamed = changeOf("docker_volume.db", "delete-create", object("orders"), object("orders-v2"));
    const findings = [{ code: "data-loss", severity: "danger", address: "docker_volume.db" }];
    expect(impactOf([renamed], { findings })[0]).toBe("Erases the data in the volume orders, after taking a snapshot.");
  });

  test.each([
    ['"203.0.113.5"', "Changes the published ports of db."],
    ["later", "Changes the published ports of db."],
    ['"127.0.0.1"', "Nothing becomes public."],
  ])("a new port on %s: %s", (ip, sentence) => {
    const after = object("db", `ports = [{ internal = 5432, ip = ${ip} }]`);
    const db = changeOf("docker_container.db", "create", "null", after, { configured: ["ports"] });
    expect(impactOf([db], {}).at(-1)).toBe(sentence);
  });

  test("what was not checked is never called safe", () => {
    expect(impactOf([deleted("aws_db_instance.main", "main")], {})).toEqual([
      "Any data in aws_db_instance.main may be lost.",
    ]);
    const findings = [{ code: "not-checked", skipped: ["data-loss", "exposure"] }];
    expect(impactOf([web], { findings }).slice(1)).toEqual(["Whether other data is erased could not be checked."]);
  });
});

test("users' text is on one line, and apart from ours", () => {
  const summary = summaryOf([created("docker_container.web", "a\\n@all")]);
  expect(phraseText(summary.causes[0], (text) => `<${text}>`)).toBe("Creates <a @all>.");
});
