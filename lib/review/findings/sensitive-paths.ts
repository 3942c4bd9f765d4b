import { isWithin } from "./mounts";

const ENGINE = [
  "/var/run/docker.sock",
  "/run/docker.sock",
  "/run/containerd",
  "/var/run/containerd",
  "/run/podman",
  "/var/run/podman",
];
const ENGINE_SOCKET = /\/(docker|containerd|podman)\.sock$|^(\/var)?\/run\/user(\/\d+)?$/;
const PRIVATE = [
  ...[
    "/etc/shadow",
    "/etc/gshadow",
    "/etc/ssh",
    "/etc/ssl/private",
    "/etc/docker",
    "/etc/kubernetes",
    "/etc/wireguard",
  ],
  ...["/proc", "/sys", "/dev", "/var/lib/docker", "/var/lib/containerd"],
];
const HOME_OR_KEYS = /^\/(root|home(\/[^/]+)?)$|\/\.(ssh|aws|docker|gnupg|kube)(\/|$)/;
/** Whoever can write here can run a program as root. */
const SYSTEM = [
  "/etc",
  "/boot",
  "/bin",
  "/sbin",
  "/lib",
  "/lib64",
  "/usr/bin",
  "/usr/sbin",
  "/usr/lib",
  "/usr/local/bin",
  "/usr/local/sbin",
  "/usr/local/lib",
  "/var/spool/cron",
];
const STARTUP_FILE = /^\/(root|home\/[^/]+)\/\.(bashrc|bash_profile|profile|zshrc)$/;
const HARMLESS = [
  "/etc/localtime",
  "/etc/timezone",
  "/dev/null",
  "/dev/zero",
  "/dev/random",
  "/dev/urandom",
  "/dev/shm",
  "/dev/log",
];

/** A volume's mountpoint, which gives no more than the volume by its name. */
const ONE_VOLUME = /^\/var\/lib\/docker\/volumes\/[^/]+\/_data$/;

const overlaps = (path: string, places: readonly string[]): boolean =>
  places.some((place) => isWithin(path, place) || isWithin(place, path));

/** What mounting a path of the host gives away, if anything. */
export function reachOf(path: string, readOnly: boolean): "engine" | "files" | undefined {
  // A socket can be written to through a read-only mount.
  if (overlaps(path, ENGINE) || ENGINE_SOCKET.test(path)) return "engine";
  if (HARMLESS.some((place) => isWithin(path, place)) || ONE_VOLUME.test(path)) return undefined;
  const isPrivate = overlaps(path, PRIVATE) || HOME_OR_KEYS.test(path);
  return isPrivate || (!readOnly && (overlaps(path, SYSTEM) || STARTUP_FILE.test(path))) ? "files" : undefined;
}
