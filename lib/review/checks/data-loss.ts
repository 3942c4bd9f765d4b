import type { Value } from "@/lib/values/value";
import { type Check, itemsAt, mention, textAt } from "./check";

function anonymousVolumePaths(container: Value): string[] {
  const volumes = itemsAt(container, "volumes").filter((volume) =>
    ["volume_name", "host_path", "from_container"].every((source) => !textAt(volume, source)),
  );
  const mounts = itemsAt(container, "mounts").filter(
    (mount) => textAt(mount, "type") === "volume" && !textAt(mount, "source"),
  );
  return [
    ...volumes.map((volume) => mention(volume, "container_path")),
    ...mounts.map((mount) => mention(mount, "target")),
  ];
}

export const dataLoss: Check = {
  code: "data-loss",
  severity: "danger",
  inspect({ address, action, before }) {
    if (!action.includes("delete")) return [];
    if (address.type === "docker_volume") {
      const fix = "Copy the data out first, or keep the volume with a removed block that has destroy = false.";
      return [{ message: `The volume ${mention(before, "name")} and all that is in it will be erased.`, fix }];
    }
    if (address.type !== "docker_container" || textAt(before, "remove_volumes") === "false") return [];
    return anonymousVolumePaths(before).map((path) => ({
      message: `The anonymous volume at ${path} will be erased with the container.`,
      fix: "Copy the data out first, and keep it in a named docker_volume from now on.",
    }));
  },
};
