import type { ContainerInspectInfo } from "dockerode";
import type { Offer, Use } from "@/lib/engine/links/links";
import { fullName, isImageId } from "@/lib/providers/docker/image/reference";
import { builtNames, isExclusive, kindOf } from "@/lib/providers/docker/ownership/names";
import { attribute, itemsOf, toPlain } from "@/lib/providers/sdk/plain";
import { nullOf, type Value } from "@/lib/values/value";

// What each Docker object goes by, and what it uses. A name here is a kind and a reference: "network back".

/** Every engine has these, and no configuration makes them. */
const BUILT_IN_NETWORK = /^(bridge|default|host|none|container:.*)$/;
const SHORT_ID_LENGTH = 12;
const NAMESPACES = ["network_mode", "pid_mode", "ipc_mode"];

export const isOwnNetwork = (reference: string): boolean => !BUILT_IN_NETWORK.test(reference);

/** The container that a mode such as `network_mode` names, if it names one. */
export const containerIn = (mode: string | undefined): string | undefined => mode?.match(/^container:\/?(.+)/)?.[1];

export const sharedContainers = ({ HostConfig: { NetworkMode, PidMode, IpcMode } }: ContainerInspectInfo): string[] =>
  [NetworkMode, PidMode, IpcMode].flatMap((mode) => containerIn(mode) ?? []);

export function textOf(object: Value | undefined, name: string): string | undefined {
  const value = attribute(object, name);
  return (value?.kind === "string" && value.value) || undefined;
}

export const isOn = (object: Value, name: string): boolean => toPlain(attribute(object, name) ?? nullOf()) === true;
const isUnknown = (object: Value, name: string): boolean => attribute(object, name)?.kind === "unknown";
const isGiven = (object: Value, name: string): boolean =>
  isUnknown(object, name) || !!textOf(object, name) || itemsOf(attribute(object, name)).length > 0;
const blocksOf = (object: Value | undefined, name: string): readonly Value[] => itemsOf(attribute(object, name));

const imageName = (reference: string): string => `image ${isImageId(reference) ? reference : fullName(reference)}`;
/** An image as made on the host, which a pull of the same name does not stand for. */
const builtName = (reference: string): string => `build ${fullName(reference)}`;

/** The reference in a use's name. */
export const referenceIn = ({ name }: Use): string => name.slice(name.lastIndexOf(" ") + 1);

function imageOffers(type: string, object: Value): Offer[] {
  const built = builtNames(type, toPlain(object) as object);
  // What is pushed is not pushed again for its own build.
  const names = built.flatMap((name) => [
    imageName(name),
    ...(type === "docker_registry_image" ? [] : [builtName(name)]),
  ]);
  const outlivesDelete = type !== "docker_image" || isOn(object, "keep_locally");
  const offers: Offer[] = names.map((name) => ({ name, outlivesDelete }));
  if (type !== "docker_image") return offers;
  const [name, id] = [textOf(object, "name"), textOf(object, "image_id")];
  const mayExist = !["build", "pull_triggers", "platform"].some((argument) => isGiven(object, argument));
  if (name && !built.includes(name)) offers.push({ name: imageName(name), outlivesDelete, mayExist });
  return id ? [...offers, { name: imageName(id), outlivesDelete, mayExist }] : offers;
}

export function offersOf(type: string, object: Value): Offer[] {
  if (!isExclusive(type)) return imageOffers(type, object);
  const [name, id] = [textOf(object, "name"), textOf(object, "id")];
  const mayExist = type === "docker_volume";
  const restarts = type === "docker_container" && isUnknown(object, "exit_code");
  const references = new Set([name, id, mayExist ? undefined : id?.slice(0, SHORT_ID_LENGTH)]);
  return [...references].flatMap((one) => (one ? { name: `${kindOf(type)} ${one}`, mayExist, restarts } : []));
}

type Traits = Partial<Pick<Use, "needs" | "isOptional" | "isLasting">>;

const using = (noun: string, reference: string | undefined, at: string, traits: Traits = {}): Use[] =>
  reference ? [{ name: `${noun} ${reference}`, attribute: at, noun, needs: { replaced: "replace" }, ...traits }] : [];

const usingImage = (reference: string | undefined, at: string, traits: Traits = {}, nameOf = imageName): Use[] =>
  using("image", reference, at, { isOptional: true, ...traits }).map((use) => ({ ...use, name: nameOf(reference!) }));

const volumeMounts = (holder: Value | undefined): (string | undefined)[] =>
  blocksOf(holder, "mounts").flatMap((mount) => (textOf(mount, "type") === "volume" ? textOf(mount, "source") : []));

function containerUses(container: Value): Use[] {
  // Most engines take a MAC address only when they create a container.
  const hasOwnMac = blocksOf(container, "networks_advanced").some((block) => textOf(block, "mac_address"));
  const replaced = hasOwnMac ? "replace" : "reconnect";
  const network = (reference: string | undefined, at: string): Use[] =>
    reference && isOwnNetwork(reference) ? using("network", reference, at, { needs: { replaced } }) : [];
  // With `rm`, a container that is stopped is gone.
  const needs = { replaced: "replace", restarted: isOn(container, "rm") ? "replace" : "restart" } as const;
  return [
    ...usingImage(textOf(container, "image"), "image"),
    ...network(textOf(container, "network_mode"), "network_mode"),
    ...blocksOf(container, "networks_advanced").flatMap((block) => network(textOf(block, "name"), "networks_advanced")),
    ...NAMESPACES.flatMap((at) => using("container", containerIn(textOf(container, at)), at, { needs })),
    ...volumeMounts(container).flatMap((name) => using("volume", name, "mounts")),
    ...blocksOf(container, "volumes").flatMap((block) => [
      ...using("volume", textOf(block, "volume_name"), "volumes"),
      // The name may be followed by ":ro" or ":rw".
      ...using("container", textOf(block, "from_container")?.split(":")[0], "volumes", { isOptional: true }),
    ]),
  ];
}

function serviceUses(service: Value): Use[] {
  const [task] = blocksOf(service, "task_spec");
  const [spec] = blocksOf(task, "container_spec");
  return [
    ...usingImage(textOf(spec, "image"), "task_spec", { needs: { replaced: "restart" } }),
    ...blocksOf(task, "networks_advanced").flatMap((block) =>
      using("network", textOf(block, "id") ?? textOf(block, "name"), "task_spec"),
    ),
    // Swarm keeps the containers of a service's earlier tasks, and they keep their volumes.
    ...volumeMounts(spec).flatMap((name) => using("volume", name, "task_spec", { isLasting: true })),
    ...["config", "secret"].flatMap((kind) =>
      blocksOf(spec, `${kind}s`).flatMap((block) => using(kind, textOf(block, `${kind}_id`), "task_spec")),
    ),
  ];
}

export function usesOf(type: string, object: Value): Use[] {
  if (type === "docker_container") return containerUses(object);
  if (type === "docker_service") return serviceUses(object);
  if (type === "docker_tag") return usingImage(textOf(object, "source_image"), "source_image");
  const isPushedAsItIs = type === "docker_registry_image" && !isGiven(object, "build");
  return isPushedAsItIs ? usingImage(textOf(object, "name"), "name", {}, builtName) : [];
}
