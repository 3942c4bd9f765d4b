// A provider plugin of protocol 6 that keeps nothing outside, and fails on request. Terraform can run it too.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { connect } from "node:net";
import grpc from "@grpc/grpc-js";
import { decode, encode, ExtData } from "@msgpack/msgpack";
import { makeIdentity } from "../certificate";
import { messageType, route } from "../protocol";

const [SINGLE, LIST, SET, MAP, GROUP] = [1, 2, 3, 4, 5];
const UNKNOWN = new ExtData(0, Uint8Array.of(0));
const [optional, required, computed] = [{ optional: true }, { required: true }, { computed: true }];

const attribute = (name, type, ...traits) =>
  Object.assign({ name, type: Buffer.from(JSON.stringify(type)) }, ...traits);
const nested = (name, nesting, attributes) => ({ name, structure: { nesting, attributes }, optional: true });
const schema = (attributes, blocks = [], version = 0) =>
  messageType(6, "Schema").encode({ version, block: { attributes, blocks } }).finish();

const rule = [
  attribute("port", "number", required),
  attribute("protocol", "string", optional, computed),
  attribute("key", "string", optional, { sensitive: true }),
];
const note = { attributes: [attribute("text", "string", optional)] };
const thing = [
  attribute("id", "string", computed),
  attribute("name", "string", required),
  attribute("fault", "string", optional),
  attribute("secret", "string", optional, { sensitive: true }),
  attribute("password_wo", "string", optional, { writeOnly: true }),
  attribute("password_length", "number", computed),
  attribute("payload", "dynamic", optional),
  attribute("ingress", ["set", ["object", { port: "number", note: "string" }]], optional),
  nested("settings", SINGLE, rule),
  nested("rules", LIST, rule),
  nested("rule_set", SET, rule.slice(0, 2)),
  nested("rule_map", MAP, rule),
  { ...nested("login", SINGLE, rule), optional: false, computed: true },
];
const thingBlocks = [
  { name: "group", nesting: GROUP, block: note },
  { name: "labelled", nesting: MAP, block: note },
  { name: "mixed", nesting: LIST, block: { attributes: [attribute("value", "dynamic", optional)] } },
];
const view = [
  attribute("path", "string", optional),
  ...["readable", "connectable"].map((name) => attribute(name, "bool", computed)),
  ...["processes", "uid", "pid"].map((name) => attribute(name, "number", computed)),
  ...["cwd", "token"].map((name) => attribute(name, "string", computed)),
  attribute("environment", ["map", "string"], computed),
];

const lease = [
  attribute("name", "string", required),
  attribute("fault", "string", optional),
  attribute("renew_after_ms", "number", optional),
  attribute("token", "string", computed),
];
const signature = (returns, parameters, rest?) =>
  messageType(6, "Signature")
    .encode({ returns: attribute("", returns), parameters, rest })
    .finish();

const packed = (value) => ({ msgpack: encode(value) });
const unpacked = ({ msgpack }) => decode(msgpack) as Record<string, never>;
const refusal = (summary, detail, name?) => ({
  notes: [{ severity: 1, summary, detail, path: name && { steps: [{ name }] } }],
});
const blank = {
  ...Object.fromEntries(thing.map(({ name }) => [name, null])),
  group: { text: null },
  labelled: {},
  mixed: [Buffer.from('["tuple",[]]'), []],
};
const PRIVATE = Buffer.from("kept for the provider");

function attempt(work) {
  try {
    return work();
  } catch {
    return undefined;
  }
}

function withProtocols(value) {
  const fill = (item) => item && (item instanceof ExtData ? item : { ...item, protocol: item.protocol ?? "tcp" });
  const fillAll = (items) =>
    Array.isArray(items)
      ? items.map(fill)
      : items && !(items instanceof ExtData)
        ? Object.fromEntries(Object.entries(items).map(([key, item]) => [key, fill(item)]))
        : items;
  const { settings, rules, rule_set, rule_map } = value;
  return {
    ...value,
    settings: fill(settings),
    rules: fillAll(rules),
    rule_set: fillAll(rule_set),
    rule_map: fillAll(rule_map),
  };
}

let token = null;
let onStop = () => {};

const faults = {
  crash({ secret }) {
    fs.writeSync(2, `[DEBUG] routine\npanic: probe was asked to crash, holding ${process.env.PROBE_KEY ?? secret}\n`);
    process.exit(2);
  },
  hang() {
    const child = spawn(process.execPath, ["-e", "setInterval(() => {}, 1000)"], { stdio: "ignore" });
    fs.writeSync(2, "probe is hanging\n");
    attempt(() => fs.writeFileSync("hanging", `${process.pid} ${child.pid}`));
    return new Promise((resolve) => (onStop = () => resolve(refusal("Stopped", "The create was stopped."))));
  },
  hog() {
    const held = [];
    setInterval(() => held.length < 20 && held.push(Buffer.alloc(50 * 2 ** 20, 1)), 50);
    return new Promise(() => {});
  },
  freeze: () => process.kill(process.pid, "SIGSTOP"),
  partial: (made) => ({
    value: packed({ ...made, password_length: UNKNOWN }),
    private: PRIVATE,
    ...refusal("Half made", "It exists."),
  }),
  inconsistent: (made) => ({ value: packed({ ...made, name: "other" }), private: PRIVATE }),
};

/** What happens to leases and tokens goes to a file, where there is one to write to. */
const record = (line) => attempt(() => fs.appendFileSync("probe.log", `${line}\n`));
const timeIn = (milliseconds) => {
  const at = Date.now() + milliseconds;
  return { seconds: Math.floor(at / 1000), nanos: (at % 1000) * 1e6 };
};

const handlers = {
  schemas: () => ({
    provider: schema([attribute("token", "string", optional, { sensitive: true })]),
    resources: { probe_thing: schema(thing, thingBlocks, 1) },
    dataSources: { probe_view: schema(view) },
    ephemerals: { probe_lease: schema(lease) },
    functions: {
      join: signature("string", [attribute("glue", "string")], attribute("parts", "string", { nullable: true })),
      same: signature("dynamic", [attribute("value", "dynamic", { takesUnknown: true })]),
    },
    offers: { startsWithoutSchema: true, plansDeletes: true, moves: true },
  }),
  checkProvider: () => ({}),
  checkData: () => ({}),
  checkResource: ({ config }) => (unpacked(config).name === "" ? refusal("Empty name", "Give a name.", "name") : {}),
  configure({ config }) {
    ({ token } = unpacked(config));
    if (String(token).startsWith("leased-")) record(`login ${token}`);
    return token === "expired" ? refusal("Login refused", `The token ${token} is no good.`, "token") : {};
  },
  checkEphemeral: ({ config }) => (unpacked(config).name === "" ? refusal("Empty name", "Give a name.", "name") : {}),
  open({ config }) {
    const given = unpacked(config);
    if (given.fault === "open") return refusal("No lease", `There is none for ${given.name}.`, "name");
    const made = { ...given, token: `leased-${randomUUID()}`, ...(given.fault === "unfaithful" && { name: "other" }) };
    record(`open ${given.name} ${made.token}`);
    const renewAt = given.renew_after_ms ? timeIn(given.renew_after_ms) : undefined;
    return { value: packed(made), renewAt, private: Buffer.from(`${given.name} ${made.token} ${given.fault}`) };
  },
  renew: ({ private: kept }) => (record(`renew ${kept}`), { private: Buffer.from(`${kept} renewed`) }),
  close: ({ private: kept }) => (record(`close ${kept}`), /close$/.test(kept) ? refusal("Still open", `${kept}.`) : {}),
  callFunction({ name, args }) {
    if (name === "same") return { value: args[0] };
    const [glue, ...parts] = args.map(({ msgpack }) => decode(msgpack));
    if (glue === "crash") faults.crash({ secret: "nothing" });
    if (glue === "freeze") faults.freeze();
    // As the plugins do that log each call.
    if (glue === "loud") process.stderr.write(`[DEBUG] ${"x".repeat(2000)}\n`.repeat(50));
    const bad = parts.findIndex((part) => String(part).startsWith("bad"));
    if (bad >= 0) return { refusal: { text: `${parts[bad]} is no good.`, argument: bad + 1 } };
    return glue === "" ? { refusal: { text: "It needs glue" } } : { value: packed(parts.join(glue)) };
  },
  stop: () => (onStop(), {}),
  upgrade({ version, raw }) {
    const stored = raw.json.length > 0 ? JSON.parse(raw.json.toString()) : raw.flatmap;
    // The first schema called the name a title.
    if (version === 0) return { value: packed({ ...blank, id: stored.id, name: stored.title, password_length: 0 }) };
    return { value: { json: raw.json } };
  },
  move: ({ raw }) => ({
    value: packed({ ...blank, id: JSON.parse(raw.json.toString()).id, name: "moved", password_length: 0 }),
  }),
  read({ prior, private: kept }) {
    const name = process.env.PROBE_RENAMED;
    return { value: name ? packed({ ...unpacked(prior), name, ingress: [] }) : prior, private: kept };
  },
  import: ({ type, id }) => ({
    objects: [{ type, value: packed({ ...blank, id, name: id, password_length: 0 }), private: PRIVATE }],
  }),
  plan({ prior, proposed, private: kept }) {
    const [before, after] = [unpacked(prior), unpacked(proposed)];
    if (!after)
      return before.fault === "undeletable"
        ? refusal("Protected", "This cannot be deleted.")
        : { value: proposed, private: kept };
    const unset = before ? {} : { id: UNKNOWN, password_length: UNKNOWN, login: UNKNOWN };
    const lie = after.fault === "unfaithful" ? { name: "other" } : {};
    const value = packed({ ...withProtocols(after), ...unset, ...lie, password_wo: null });
    return { value, replace: [{ steps: [{ name: "name" }] }], private: kept };
  },
  apply({ prior, planned, config, private: kept }) {
    const [before, after] = [unpacked(prior), unpacked(planned)];
    if (before && kept.length > 0 && !PRIVATE.equals(kept)) return refusal("Private data changed", String(kept));
    if (before) return { value: planned, private: kept };
    const made = {
      ...after,
      id: `id-${after.name}`,
      login: { port: 22, protocol: "tcp", key: "made by the plugin" },
      password_length: String(unpacked(config).password_wo ?? "").length,
    };
    return faults[after.fault as keyof typeof faults]?.(made) ?? { value: packed(made), private: PRIVATE };
  },
  async readData({ config }) {
    const { path } = unpacked(config);
    const readable = Boolean(attempt(() => fs.readdirSync(path)) ?? attempt(() => fs.readFileSync(path)));
    const connectable = await new Promise((resolve) => {
      if (!path) return resolve(false);
      const socket = connect({ path }, () => (socket.destroy(), resolve(true))).on("error", () => resolve(false));
    });
    const processes = attempt(() => fs.readdirSync("/proc").filter(Number).length) ?? 0;
    const own = { uid: process.getuid!(), pid: process.pid, cwd: process.cwd(), environment: { ...process.env } };
    return { value: packed({ path, readable, connectable, processes, token, ...own }) };
  },
};

const server = new grpc.Server();
for (const [method, handle] of Object.entries(handlers)) {
  const { path, request, answer } = route(6, method as keyof typeof handlers);
  const write = (fields) => Buffer.from(messageType(6, answer).encode(fields).finish());
  const read = (bytes) => messageType(6, request).decode(bytes);
  server.register(path, async (call, reply) => reply(null, await handle(call.request)), write, read, "unary");
}

process.on("SIGINT", () => {});
makeIdentity().then(({ key, certificate }) => {
  const pair = { private_key: Buffer.from(key), cert_chain: Buffer.from(certificate) };
  const credentials = grpc.ServerCredentials.createSsl(Buffer.from(process.env.PLUGIN_CLIENT_CERT!), [pair], true);
  const socket = `${process.env.PLUGIN_UNIX_SOCKET_DIR ?? "/tmp"}/probe-${process.pid}`;
  server.bindAsync(`unix:${socket}`, credentials, () => {
    // As the AWS plugin does. Terraform itself does not put up with it.
    if (!process.env.RECORD_WITH) console.log("a log line before the handshake");
    console.log(`1|6|unix|${socket}|grpc|${certificate.replace(/-----.*?-----|[\s=]/g, "")}`);
  });
});
