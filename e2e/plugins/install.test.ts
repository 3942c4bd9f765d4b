// `init` against a registry on loopback, which the CLI configuration puts in the place of the public ones.
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { gunzipSync, gzipSync } from "node:zlib";
import { pack } from "tar-stream";
import { expect, test, vi } from "vitest";
import { enterFolder, plandock, writeFiles } from "@/lib/cli/testing";
import { fetchPlugin } from "@/lib/providers/plugin/install/fetch";
import { platform } from "@/lib/providers/plugin/install/package";
import { newKey, serveRegistry, sha256, sign, zipOf } from "./registry";

const LOCK = ".terraform.lock.hcl";
const lock = () => readFileSync(LOCK, "utf8");
const installed = (version, host = "registry.opentofu.org") =>
  `.terraform/providers/${host}/example/widget/${version}/${platform}`;
const pinning = (pin) => ({
  "main.tf": `terraform {\n required_providers {\n widget = { source = "example/widget", version = "${pin}" }\n }\n}`,
});
const said = async (line) =>
  Object.values(await plandock(line))
    .join(" ")
    .replace(/\s+/g, " ");

async function setUp(files, settings = (_url) => "") {
  const registry = await serveRegistry();
  const services = `services = { "providers.v1" = "${registry.url}/providers", "modules.v1" = "${registry.url}/modules/" }`;
  const hosts = ["registry.opentofu.org", "registry.terraform.io"].map((host) => `host "${host}" { ${services} }\r\n`);
  const folder = enterFolder({
    ...files,
    "cli.tfrc": `\ufeff# Saved on Windows\r\n${hosts.join("")}${settings(registry.url)}`,
  });
  vi.stubEnv("TF_CLI_CONFIG_FILE", "cli.tfrc");
  vi.stubEnv("HOME", folder);
  return registry;
}

test("the newest admitted release is installed and locked, and stays until -upgrade", async () => {
  const { publish, requests } = await setUp(pinning("< 2, >= 1.0"));
  vi.stubEnv("TF_TOKEN_registry_opentofu_org", "secret");
  const { zip } = await publish("1.10.0");
  for (const version of ["1.9.0", "1.11.0-beta1", "2.0.0"]) await publish(version);
  expect(await said("init -lockfile=readonly")).toContain("Provider dependency changes detected");
  expect(await said("init")).toMatch(
    /Installed example\/widget v1.10.0 from registry.opentofu.org \(signed, key ID [0-9A-F]{16}\)/,
  );
  const list = `${sha256("MIT")}  docs/LICENSE\n${sha256("widget 1.10.0")}  terraform-provider-widget_v1.10.0\n`;
  expect(lock()).toContain(`provider "registry.opentofu.org/example/widget" {
  version     = "1.10.0"
  constraints = ">= 1.0.0, < 2.0.0"
  hashes = [
    "h1:${Buffer.from(sha256(list), "hex").toString("base64")}",
    "zh:${"0".repeat(64)}",
    "zh:${sha256(zip)}",
  ]
}`);
  for (const { url, token } of requests.splice(0))
    expect(token).toBe(url.startsWith("/providers") ? "Bearer secret" : undefined);

  await publish("1.12.0");
  expect([await said("init"), requests]).toEqual([expect.stringContaining("Using example/widget v1.10.0"), []]);
  writeFiles(pinning("~> 1.11"));
  expect(await said("init")).toContain('Run "plandock init -upgrade"');
  await plandock("init -upgrade");
  expect([existsSync(installed("1.12.0")), lock().includes(sha256(zip))]).toEqual([true, false]);
  writeFiles(pinning("1.11.0-beta1"));
  expect(await said("init -upgrade")).toContain("Installed example/widget v1.11.0-beta1");
  writeFiles(pinning("> 3"));
  expect(await said("init -upgrade")).toContain("The newest is 2.0.0");
});

test.each([
  [
    "another package",
    async ({ routes }) => (routes["/1.0.0/package.zip"] = await zipOf({ a: "" })),
    "no checksum that was signed",
  ],
  [
    "edited checksums",
    ({ routes }, { sums }) => (routes["/1.0.0/sums"] = Buffer.from(`${sums}\n`)),
    "signature of its checksums",
  ],
  [
    "another signer",
    async ({ routes }, { sums }) => (routes["/1.0.0/sums.sig"] = await sign(sums, await newKey())),
    "signature of its checksums",
  ],
  ["no key", (_, { release }) => (release.signing_keys = null), "has no signature"],
  ["an unsigned checksum", (_, { release }) => (release.shasum = "1".repeat(64)), "not among those that were signed"],
  [
    "a proxy's page",
    ({ routes }) => (routes["/providers/example/widget/versions"] = Buffer.from("<html>")),
    "did not answer as a registry",
  ],
  ["a refusal", ({ routes }) => (routes["/1.0.0/sums"] = (response) => response.writeHead(403).end()), "answered 403"],
])("with %s, nothing is installed", async (_, tamper, message) => {
  const registry = await setUp(pinning("1.0.0"));
  await tamper(registry, await registry.publish("1.0.0"));
  expect(await said("init")).toContain(message);
  expect([existsSync(LOCK), existsSync(installed("1.0.0"))]).toEqual([false, false]);
});

test("Terraform's lock file is honoured, with its registry and its other entries", async () => {
  const { publish } = await setUp(pinning(">= 1"));
  const [{ zip }] = [await publish("1.0.0"), await publish("1.1.0")];
  const random = 'provider "registry.terraform.io/hashicorp/random" {\n  version = "3.1.0"\n}\n';
  const locking = (hash) =>
    `provider "registry.terraform.io/example/widget" {\n version = "1.0.0"\n hashes = ["zh:${hash}"]\n}\n${random}`;
  writeFiles({ [LOCK]: locking("1".repeat(64)) });
  expect(await said("init")).toContain("no checksum that was recorded for this version");
  writeFiles({ [LOCK]: locking(sha256(zip)) });
  expect([(await plandock("init -lockfile=readonly")).code, lock()]).toEqual([0, locking(sha256(zip))]);
  await plandock("init");
  expect([readdirSync(installed("1.0.0", "registry.terraform.io")).length, lock()]).toEqual([
    2,
    expect.stringContaining(random),
  ]);
  writeFiles({ [LOCK]: `<<<<<<< HEAD\n${lock()}` });
  expect(await said("init")).toContain(`on ${LOCK} line 1`);
});

test("a network mirror for Terraform's registry is used in place of either registry", async () => {
  const { routes, requests } = await setUp(
    pinning("1.0.0"),
    (url) => `provider_installation {
      network_mirror { url = "${url}/mirror/" include = ["registry.terraform.io/*/*"] }
      direct { exclude = ["registry.terraform.io/*/*"] }
    }`,
  );
  const [base, zip] = [
    "/mirror/registry.terraform.io/example/widget",
    await zipOf({ "terraform-provider-widget": "w" }),
  ];
  const archive = { url: "w.zip", hashes: ["h1:other"] };
  Object.assign(routes, {
    [`${base}/index.json`]: { versions: { "1.0.0": {} } },
    [`${base}/1.0.0.json`]: { archives: { [platform]: archive } },
    [`${base}/w.zip`]: zip,
  });
  expect(await said("init")).toContain("no checksum that the mirror lists");
  archive.hashes = [`zh:${sha256(zip)}`];
  expect(await said("init")).toContain("(unauthenticated)");
  expect(requests.filter(({ url }) => !url.startsWith(base))).toEqual([]);
});

test("a zip in terraform.d/plugins keeps the registry from being asked", async () => {
  const zip = await zipOf({ "terraform-provider-widget_v1.0.0": "w" });
  const { requests } = await setUp({
    [`terraform.d/plugins/registry.terraform.io/example/widget/terraform-provider-widget_1.0.0_${platform}.zip`]: zip,
  });
  const { binary, binaryHash } = await fetchPlugin({
    source: "example/widget",
    version: "1.0.0",
    into: "kept",
    env: process.env,
  });
  expect([readFileSync(binary, "utf8"), binaryHash, requests]).toEqual(["w", sha256("w"), []]);
});

function tarOf(files) {
  const tar = pack();
  for (const [name, text] of Object.entries(files)) tar.entry({ name }, text);
  tar.finalize();
  return buffer(tar).then(gzipSync);
}

test("registry modules are fetched by version, with those that they call", async () => {
  const calling = (pin) => ({
    "main.tf": `module "net" {\n source = "example/net/docker//inner"\n version = "${pin}"\n}\noutput "v" { value = module.net.v }`,
  });
  const { routes } = await setUp(calling("~> 1.0"));
  const listing = (...versions) => ({ modules: [{ versions: versions.map((version) => ({ version })) }] });
  Object.assign(routes, {
    "/modules/example/net/docker/versions": listing("1.0.0", "1.2.0", "2.0.0", "3.0.0"),
    "/modules/example/net/docker/1.2.0/download": (response) =>
      response.writeHead(204, { "x-terraform-get": "/net//*?archive=tar.gz" }).end(),
    "/net": await tarOf({
      "net-abc/inner/main.tf": 'module "leaf" { source = "example/leaf/docker" }\noutput "v" { value = module.leaf.v }',
    }),
    "/modules/example/leaf/docker/versions": listing("0.1.0"),
    "/modules/example/leaf/docker/0.1.0/download": { location: "/leaf.zip" },
    "/leaf.zip": await zipOf({ "main.tf": 'output "v" { value = "from the leaf" }' }),
    "/modules/example/net/docker/2.0.0/download": { location: "/two.zip" },
    "/two.zip": await zipOf({ "inner/main.tf": 'output "v" { value = "two" }' }),
    "/modules/example/net/docker/3.0.0/download": { location: "/three.tgz" },
    "/three.tgz": await tarOf({ "../../../outside.tf": "" }),
  });
  await plandock("init");
  expect(await said("plan")).toContain('v = "from the leaf"');
  writeFiles(calling("2.0.0"));
  expect(await said("plan")).toContain("Module not installed");
  await plandock("init");
  expect(await said("plan")).toContain('v = "two"');
  writeFiles(calling("3.0.0"));
  expect([await said("init"), existsSync("outside.tf")]).toEqual([expect.stringContaining("is outside it"), false]);
  writeFiles(calling("> 3"));
  expect(await said("init")).toContain("The newest is 3.0.0");
});

test("a provider pin of ~> 5 does not install 6", async () => {
  const { publish } = await setUp(pinning("~> 5"));
  for (const version of ["5.9.0", "6.0.0"]) await publish(version);
  expect(await said("init")).toContain("Installed example/widget v5.9.0");
});

const twoFiles = { "main.tf": "# first", "last.tf": "# second" };

async function zipWithWrongChecksum() {
  const zip = await zipOf(twoFiles);
  zip[zip.indexOf("PK\x01\x02") + 16] ^= 1;
  return zip;
}

test.each([
  ["a.zip", zipWithWrongChecksum, "the checksum of main.tf is wrong"],
  ["a.tgz", async () => gzipSync(gunzipSync(await tarOf(twoFiles)).subarray(0, 1024)), "it is cut off"],
])("a module whose %s is damaged is not installed", async (name, damaged, message) => {
  const { routes } = await setUp({ "main.tf": 'module "net" { source = "example/net/docker" }' });
  Object.assign(routes, {
    "/modules/example/net/docker/versions": { modules: [{ versions: [{ version: "1.0.0" }] }] },
    "/modules/example/net/docker/1.0.0/download": { location: `/${name}` },
    [`/${name}`]: await damaged(),
  });
  expect(await said("init")).toContain(message);
  expect(await said("plan")).toContain("Module not installed");
});
