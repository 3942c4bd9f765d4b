import { isPlainName, PLAIN_NAME } from "./forms";
import { rulesOf, unlessPodman } from "./rule";

type Volume = Readonly<{ name?: string; driver?: string; driver_opts?: Readonly<Record<string, string>> }>;

const isLocal = ({ driver }: Volume): boolean => (driver || "local") === "local";

export const volumeRules = rulesOf<Volume>([
  [
    "name",
    `It must have ${PLAIN_NAME}.`,
    async (volume, engine) =>
      volume.name &&
      isLocal(volume) &&
      !isPlainName(volume.name) &&
      !(/^[a-z0-9]$/i.test(volume.name) && (await engine.isPodman())),
  ],
  [
    "driver",
    'The engine has no such volume driver. For NFS or CIFS, use the "local" driver with driver_opts.',
    (volume, engine) => !isLocal(volume) && engine.lacksDriver("Volume", volume.driver!),
  ],
  [
    "driver_opts",
    'The "local" driver takes only type, device, o and size.',
    unlessPodman(
      (volume) =>
        isLocal(volume) && Object.keys(volume.driver_opts ?? {}).some((name) => !/^(type|device|o|size)$/.test(name)),
    ),
  ],
  [
    "driver_opts",
    'To mount something, the "local" driver needs both type and device.',
    unlessPodman((volume) => {
      const has = (name: string): boolean => Object.hasOwn(volume.driver_opts ?? {}, name);
      return isLocal(volume) && ["type", "device", "o"].some(has) && !["type", "device"].every(has);
    }),
  ],
]);
