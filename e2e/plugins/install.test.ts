// `init` against a registry on loopback, which the CLI configuration puts in the place of the public ones.
import { existsSync, lstatSync, mkdirSync, readFileSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { gunzipSync, gzipSync } from "node:zlib";
import * as pgp from "openpgp";
import { pack } from "tar-stream";
import { afterEach, expect, test, vi } from "vitest";
import { enterFolder, plandock, writeFiles } from "@/lib/cli/testing";
import { fetchPlugin } from "@/lib/providers/plugin/install/fetch";
import { platform } from "@/lib/providers/plugin/install/package";
import { newKey, renew, serveRegistry, sha256, sign, zipOf } from "./registry";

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

afterEach(() => void vi.unstubAllEnvs());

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

const listKeys = (release, ...keys) =>
  (release.signing_keys.gpg_public_keys = keys.map(({ publicKey }) => ({ ascii_armor: publicKey.armor() })));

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
  ["a key and no signature", (_, { release }) => (release.shasums_signature_url = ""), "has no signature"],
  [
    "a key that cannot be read",
    (_, { release }) => (release.signing_keys.gpg_public_keys = [{ ascii_armor: "" }]),
    "signature of its checksums",
  ],
  [
    "a revoked key",
    async ({ routes }, { release, sums }) => {
      const key = await newKey();
      routes["/1.0.0/sums.sig"] = await sign(sums, key);
      listKeys(release, await pgp.revokeKey({ key: key.privateKey, format: "object" }));
    },
    "signature of its checksums",
  ],
  [
    "no key and another package",
    async ({ routes }, { release }) => {
      listKeys(release);
      routes["/1.0.0/package.zip"] = await zipOf({ a: "" });
    },
    "no checksum that the registry lists",
  ],
  [
    "no key and an unlisted checksum",
    (_, { release }) => Object.assign(release, { signing_keys: null, shasum: "1".repeat(64) }),
    "not among those that its release lists",
  ],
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

test("a release with no key is installed from OpenTofu's registry alone, unless signatures are enforced", async () => {
  const { publish, routes } = await setUp(pinning("1.0.0"));
  const { release, zip } = await publish("1.0.0");
  listKeys(release);
  delete routes["/1.0.0/sums.sig"];
  vi.stubEnv("OPENTOFU_ENFORCE_GPG_VALIDATION", "true");
  expect(await said("init")).toContain("no key for it, and OPENTOFU_ENFORCE_GPG_VALIDATION");
  vi.stubEnv("OPENTOFU_ENFORCE_GPG_VALIDATION", "");
  expect(await said("init")).toContain("from registry.opentofu.org (unsigned: the registry has no key for it)");
  expect([lock().includes(`zh:${sha256(zip)}`), lock().includes(`zh:${"0".repeat(64)}`)]).toEqual([true, true]);
  writeFiles({ [LOCK]: lock().replace("registry.opentofu.org", "registry.terraform.io") });
  expect(await said("init")).toContain("has no signature");
});

const YEAR = 365 * 24 * 3600;
const yearsAgo = (years) => new Date(Date.now() - years * YEAR * 1000);

test.each([
  ["has since expired", { date: yearsAgo(5), keyExpirationTime: 3 * YEAR }, []],
  ["was renewed and has since expired", { date: yearsAgo(3), keyExpirationTime: 4 * YEAR }, []],
  ["the registry has only an old copy of", { date: yearsAgo(5), keyExpirationTime: YEAR / 2 }, []],
  ["is a subkey that has expired", { date: yearsAgo(3), keyExpirationTime: 4 * YEAR }, [{ sign: true }]],
])("a release whose key %s is installed, unless expiry is enforced", async (_, expiry, subkeys) => {
  const { publish, routes } = await setUp(pinning("1.0.0"));
  const { release, sums } = await publish("1.0.0");
  const key = await newKey({ date: yearsAgo(5), subkeys });
  const expired = await renew(key, expiry);
  listKeys(release, expired);
  routes["/1.0.0/sums.sig"] = await sign(`${sums}\n`, key, yearsAgo(4));
  expect(await said("init")).toContain("signature of its checksums");
  routes["/1.0.0/sums.sig"] = await sign(sums, key, yearsAgo(4));
  expect(await said("init")).toMatch(/\(signed, key ID [0-9A-F]{16}, which has expired\)/);

  rmSync(".terraform", { recursive: true });
  vi.stubEnv("OPENTOFU_ENFORCE_GPG_EXPIRATION", "true");
  expect(await said("init")).toContain("has expired, and OPENTOFU_ENFORCE_GPG_EXPIRATION");
  listKeys(release, expired, await renew(key, {}));
  expect(await said("init")).toMatch(/\(signed, key ID [0-9A-F]{16}\)/);
});

const answering = (status) => (response) => response.writeHead(status, { "retry-after": "0" }).end();
const cutOff = (response) => response.writeHead(200, { "content-length": 999 }).write("PK", () => response.destroy());

/** The route fails in each of these ways, and then answers as it did. */
function failFirst(routes, path, ...failures) {
  const route = routes[path];
  routes[path] = (response) => {
    if (failures.length === 1) routes[path] = route;
    failures.shift()(response);
  };
}

test("a failure that may pass is tried again: once for a document, and twice for a package", async () => {
  const { publish, routes, requests } = await setUp(pinning("1.0.0"));
  await publish("1.0.0");
  const [versions, zip] = ["/providers/example/widget/versions", "/1.0.0/package.zip"];
  async function initWith(path, ...failures) {
    rmSync(".terraform", { recursive: true, force: true });
    failFirst(routes, path, ...failures);
    return [await said("init"), requests.splice(0).filter(({ url }) => url === path).length];
  }
  const saying = (text, tries) => [expect.stringContaining(text), tries];
  const [bad, busy] = [answering(502), answering(429)];
  expect(await initWith(versions, bad)).toEqual(saying("Installed", 2));
  expect(await initWith(versions, busy, bad)).toEqual(saying("answered 502. It was tried 2 times.", 2));
  expect(await initWith(zip, cutOff, busy)).toEqual(saying("Installed", 3));
  expect(await initWith(zip, bad, bad, bad)).toEqual(saying("It was tried 3 times.", 3));
  for (const status of [403, 501])
    expect(await initWith(zip, answering(status))).toEqual(saying(`answered ${status}`, 1));
  vi.stubEnv("TF_REGISTRY_DISCOVERY_RETRY", "3");
  vi.stubEnv("TF_PROVIDER_DOWNLOAD_RETRY", "0");
  expect(await initWith(versions, bad, bad, bad)).toEqual(saying("Installed", 4));
  expect(await initWith(zip, bad)).toEqual(saying("answered 502", 1));
});

test("a TF_CLI_CONFIG_FILE that is missing is a warning, but the server does not fetch without it", async () => {
  const mirrored = `terraform.d/plugins/registry.opentofu.org/example/widget/1.0.0/${platform}`;
  await setUp({ ...pinning("1.0.0"), [`${mirrored}/terraform-provider-widget`]: "w", ".terraformrc": "}" });
  vi.stubEnv("TF_CLI_CONFIG_FILE", "gone.tfrc");
  expect(await said("init")).toMatch(/successfully initialized.*Warning: Unable to open CLI configuration file/);
  const request = { source: "example/widget", version: "1.0.0", into: "kept", env: process.env };
  await expect(fetchPlugin(request)).rejects.toThrow("names gone.tfrc, which does not exist");
});

test("the plugin cache is filled, and is used only for a package that the lock file names", async () => {
  const { publish, requests } = await setUp(pinning("1.0.0"), () => 'plugin_cache_dir = "${HOME}/shared"');
  const { zip } = await publish("1.0.0");
  const entry = `registry.opentofu.org/example/widget/1.0.0/${platform}`;
  const binary = "terraform-provider-widget_v1.0.0";
  function initWithout(...paths) {
    for (const path of [".terraform", ...paths]) rmSync(path, { recursive: true, force: true });
    requests.length = 0;
    return said("init");
  }
  expect(await said("init")).toMatch(/shared does not exist.*Installed/);
  mkdirSync("shared");
  expect(await initWithout()).toContain("Installed");
  const [whole, { ino }] = [lock(), lstatSync(`shared/${entry}`)];
  expect([await initWithout(), requests]).toEqual([expect.stringContaining("from the plugin cache"), []]);
  expect([realpathSync(installed("1.0.0")), lock()]).toEqual([realpathSync(`shared/${entry}`), whole]);

  expect(await initWithout(LOCK)).toContain("(signed");
  expect([lock(), lstatSync(`shared/${entry}`).ino]).toEqual([whole, ino]);

  vi.stubEnv("TF_PLUGIN_CACHE_MAY_BREAK_DEPENDENCY_LOCK_FILE", "1");
  writeFiles({ [`shared/${entry}/${binary}`]: "changed" });
  expect(await initWithout()).toContain("(signed");
  expect(readFileSync(`${installed("1.0.0")}/${binary}`, "utf8")).toBe("widget 1.0.0");
  expect(await initWithout(LOCK)).toContain("from the plugin cache");
  expect([lock().includes("h1:"), lock().includes(sha256(zip))]).toEqual([true, false]);

  vi.stubEnv("TF_PLUGIN_CACHE_DIR", "other");
  writeFiles({ "other/registry.opentofu.org": "in the way" });
  expect(await initWithout()).toMatch(/cannot be kept in.*Installed/);
  await initWithout("other/registry.opentofu.org");
  expect(realpathSync(installed("1.0.0"))).toBe(realpathSync(`other/${entry}`));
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
  for (const path of ["/modules/example/net/docker/versions", "/modules/example/net/docker/1.2.0/download", "/net"])
    failFirst(routes, path, answering(502));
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
