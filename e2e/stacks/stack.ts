import { createHash } from "node:crypto";

// A small random stack, the edits to it, and its configuration. Every name starts with the trial's own prefix.

/** Choices that follow from the seed alone. */
export function dice(seed) {
  let count = 0;
  const next = () => createHash("sha256").update(`${seed} ${count++}`).digest().readUInt32BE() / 2 ** 32;
  return { chance: (odds) => next() < odds, pick: (items) => items[Math.floor(next() * items.length)] };
}

const STYLES = ["name", "id", "literal"];
const TYPES = { networks: "docker_network", volumes: "docker_volume", images: "docker_image" };

/** `label` is the block's and `name` Docker's. A new `revision` replaces the object. */
function add(stack, kind, rest = {}) {
  const label = `${kind[0]}${stack.count++}`;
  stack[kind].push({ id: label, label, name: `${stack.prefix}-${label}`, revision: 0, ...rest });
  return stack[kind].at(-1);
}

export const find = (stack, { to }) =>
  [...stack.networks, ...stack.volumes, ...stack.images, ...stack.containers].find(({ id }) => id === to);

export const imageName = ({ name, isBuilt }) => `${name}:${isBuilt ? "built" : "pulled"}`;

function addContainer(stack, { chance, pick }) {
  // The containers of a `for_each` cannot refer to each other, so all that they use goes by a literal name.
  const isGrouped = chance(0.3);
  const link = (target) => ({ to: target.id, style: isGrouped || target.isGrouped ? "literal" : pick(STYLES) });
  const some = (items, odds) => items.filter((item) => !item.isDropped && chance(odds)).map(link);
  // One block cannot come both before and after another.
  const earlier = stack.containers.filter((other) => !other.isDropped && (!isGrouped || other.isGrouped));
  const other = (odds) => (earlier.length > 0 && chance(odds) ? link(pick(earlier)) : undefined);
  const gateway = other(0.45);
  const networks = gateway ? [] : some(stack.networks, 0.65);
  const served = isGrouped ? undefined : pick(earlier.filter(({ hasPort, isGrouped }) => hasPort && !isGrouped));
  add(stack, "containers", {
    isGrouped,
    image: link(pick(stack.images)),
    gateway,
    namespace: other(0.2),
    namespaceMode: pick(["pid_mode", "ipc_mode"]),
    donor: other(0.15),
    mode: networks.length > 0 && chance(0.3) ? networks.pop() : undefined,
    networks,
    volumes: some(stack.volumes, 0.45),
    hasPort: !gateway && chance(0.35),
    watches: served && { to: served.id },
  });
}

export function randomStack(prefix, random) {
  const stack = { prefix, count: 0, networks: [], volumes: [], images: [], containers: [] };
  for (const kind of ["networks", "volumes"]) for (let n = random.pick([1, 1, 2]); n > 0; n--) add(stack, kind);
  for (let n = random.pick([1, 1, 2]); n > 0; n--)
    add(stack, "images", { isBuilt: random.chance(0.3), hasTwin: random.chance(0.4) });
  for (let n = random.pick([2, 3, 3, 4]); n > 0; n--) addContainer(stack, random);
  return stack;
}

export const standing = (items) => items.filter(({ isDropped }) => !isDropped);

const SINGLE_LINKS = ["mode", "gateway", "namespace", "donor", "watches"];
const linksOf = (one) => [...one.networks, ...one.volumes, ...SINGLE_LINKS.flatMap((name) => one[name] ?? [])];

/** Whether a container still names something that the configuration has dropped. */
export const dangles = (stack) =>
  standing(stack.containers).some((one) => linksOf(one).some((link) => find(stack, link).isDropped));

function drop(stack, target, isCareless) {
  target.isDropped = true;
  for (const one of stack.containers) {
    for (const link of linksOf(one)) if (link.to === target.id) link.style = "literal";
    const stays = (link) => link?.to !== target.id;
    if (!stays(one.watches)) one.watches = undefined;
    if (isCareless) continue;
    [one.networks, one.volumes] = [one.networks.filter(stays), one.volumes.filter(stays)];
    for (const name of SINGLE_LINKS) if (!stays(one[name])) one[name] = undefined;
  }
}

/** Changes the stack, and says how. With `mayDangle`, it may drop something and leave its name in a container. */
export function edit(stack, random, mayDangle) {
  const { pick, chance } = random;
  const kind = pick(["networks", "networks", "volumes", "images", "containers", "containers"]);
  const target = pick(standing(stack[kind]));
  const action = pick(["revise", "revise", "revise", "rename", "relabel", "drop", "add", "restyle"]);
  if (action === "add" || !target) return (addContainer(stack, random), "add a container");
  if (action === "rename") target.name += "x";
  else if (action === "relabel") target.label += "x";
  else if (action === "drop" && kind === "images") target.hasTwin = !target.hasTwin;
  else if (action === "drop") drop(stack, target, chance(0.35) && mayDangle);
  else if (action === "restyle" && kind === "containers" && !target.isGrouped) {
    for (const link of [target.image, ...linksOf(target)])
      if (!find(stack, link).isDropped && !find(stack, link).isGrouped) link.style = pick(STYLES);
  } else target.revision++;
  return `${action} ${target.id}`;
}

function expression(stack, link) {
  const target = find(stack, link);
  const kind = Object.keys(TYPES).find((name) => stack[name].includes(target));
  if (link.style === "literal") return `"${kind === "images" ? imageName(target) : target.name}"`;
  const attribute = link.style === "id" && kind === "images" ? "image_id" : link.style;
  return `${TYPES[kind] ?? "docker_container"}.${target.label}.${attribute}`;
}

const block = (header, ...lines) => `${header} {\n${lines.filter(Boolean).join("\n")}\n}\n`;

/** All that differs between containers. */
function settings(stack, one) {
  const value = (link) => (link ? expression(stack, link) : "null");
  const shared = (link) => (link ? `"container:\${${value(link)}}"` : "null");
  const watched = one.watches && `docker_container.${find(stack, one.watches).label}.ports[0].external`;
  return `{
    name = "${one.name}", image = ${value(one.image)}, env = ["REVISION=${one.revision}", "PORT=\${${watched ?? 0}}"]
    network_mode = ${one.gateway ? shared(one.gateway) : value(one.mode)}
    pid_mode = ${shared(one.namespaceMode === "pid_mode" && one.namespace)}
    ipc_mode = ${one.namespaceMode === "ipc_mode" && one.namespace ? shared(one.namespace) : '"shareable"'}
    networks = [${one.networks.map(value)}], ports = [${one.hasPort ? 80 : ""}], donors = [${one.donor ? value(one.donor) : ""}]
    volumes = { ${one.volumes.map((link) => `"/${one.id}-${link.to}" = ${value(link)}`)} }
  }`;
}

const repeated = (name, items, ...lines) =>
  block(`dynamic "${name}"`, `for_each = ${items}`, block("content", ...lines));

const containerBlock = (label, it, repetition?) =>
  block(
    `resource "docker_container" "${label}"`,
    repetition,
    ...["name", "image", "env", "network_mode", "pid_mode", "ipc_mode"].map((name) => `${name} = ${it}.${name}`),
    'command = ["sleep", "infinity"]\ndestroy_grace_seconds = 0',
    repeated("networks_advanced", `${it}.networks`, 'name = networks_advanced.value\naliases = ["member"]'),
    repeated("ports", `${it}.ports`, 'internal = ports.value\nip = "127.0.0.1"'),
    repeated("volumes", `${it}.volumes`, "volume_name = volumes.value\ncontainer_path = volumes.key"),
    repeated("volumes", `${it}.donors`, "from_container = volumes.value"),
  );

function imageBlocks(image) {
  const { label, revision, isBuilt, hasTwin } = image;
  const source = isBuilt
    ? block("build", `context = "app"\nuse_legacy_builder = true\nlabel = { revision = "${image.name} ${revision}" }`)
    : `pull_triggers = ["${revision}"]`;
  return [label, ...(hasTwin && !isBuilt ? [`${label}_twin`] : [])].map((one) =>
    block(`resource "docker_image" "${one}"`, `name = "${imageName(image)}"`, source),
  );
}

export function filesOf(stack) {
  const labelled = (kind) =>
    standing(stack[kind]).map(({ label, name, revision }) =>
      block(
        `resource "${TYPES[kind]}" "${label}"`,
        `name = "${name}"`,
        block("labels", `label = "revision"\nvalue = "${revision}"`),
      ),
    );
  const [grouped, single] = [true, false].map((is) => standing(stack.containers).filter((one) => one.isGrouped === is));
  const members = grouped.map((one) => `${one.label} = ${settings(stack, one)}`);
  const blocks = [
    ...single.flatMap((one) => [
      block("locals", `${one.label} = ${settings(stack, one)}`),
      containerBlock(one.label, `local.${one.label}`),
      one.hasPort ? block(`output "${one.id}"`, `value = docker_container.${one.label}.ports[0].external`) : "",
    ]),
    containerBlock("group", "each.value", `for_each = {\n${members.join("\n")}\n}`),
    ...labelled("networks"),
    ...labelled("volumes"),
    ...stack.images.flatMap(imageBlocks),
  ];
  return { "main.tf": blocks.join(""), "app/Dockerfile": "FROM alpine:3.22\n" };
}
