import type { Container } from "@/lib/providers/docker/container/schema";
import { connectionRules } from "./connection-rules";
import { IMAGE_NAME, isAbsolute, isImageName, isPlainName, isUnderMillisecond, PLAIN_NAME } from "./forms";
import { any, rulesOf, unlessPodman } from "./rule";
import { storageRules } from "./storage-rules";

const words = (text: string): Set<string> => new Set(text.trim().split(/\s+/));

const CAPABILITIES = words(`
  ALL AUDIT_CONTROL AUDIT_READ AUDIT_WRITE BLOCK_SUSPEND BPF CHECKPOINT_RESTORE CHOWN DAC_OVERRIDE DAC_READ_SEARCH FOWNER
  FSETID IPC_LOCK IPC_OWNER KILL LEASE LINUX_IMMUTABLE MAC_ADMIN MAC_OVERRIDE MKNOD NET_ADMIN NET_BIND_SERVICE NET_BROADCAST
  NET_RAW PERFMON SETFCAP SETGID SETPCAP SETUID SYSLOG SYS_ADMIN SYS_BOOT SYS_CHROOT SYS_MODULE SYS_NICE SYS_PACCT SYS_PTRACE
  SYS_RAWIO SYS_RESOURCE SYS_TIME SYS_TTY_CONFIG WAKE_ALARM`);
const ULIMITS = words(
  "as core cpu data fsize locks memlock msgqueue nice nofile nproc rss rtprio rttime sigpending stack",
);
const SIGNALS = words(`
  ABRT ALRM BUS CHLD CLD CONT FPE HUP ILL INT IO IOT KILL PIPE POLL PROF PWR QUIT SEGV STKFLT STOP SYS TERM TRAP TSTP TTIN
  TTOU URG USR1 USR2 VTALRM WINCH XCPU XFSZ`);
const FILE_LOG_OPTIONS = words("max-file max-size compress labels labels-regex env env-regex tag mode max-buffer-size");

/** The kernel's settings of which each container has its own. */
const NAMESPACED_SYSCTL =
  /^(net|user|fs[./]mqueue)[./]|^kernel[./](msg(max|mnb|mni)|sem|shm(all|max|mni|_rmid_forced)|domainname)$/;
const SECURITY_OPTION =
  /^(disable$|(no-new-privileges|writable-cgroups)([=:](1|0|t|f|true|false))?$|(label|apparmor|seccomp|credentialspec)[=:])/i;
const SIZE = /^\d+(\.\d+)? ?[kmgtp]?i?b?$/i;
const LEAST_MEMORY = 6;

export const isCapability = (name: string): boolean => CAPABILITIES.has(name.toUpperCase().replace(/^CAP_/, ""));

export const isTooOften = (check: Partial<Container["healthcheck"][number]>): boolean =>
  [check.interval, check.timeout, check.start_period, check.start_interval].some((time) => isUnderMillisecond(time));

const isSignal = (name: string): boolean =>
  /^([1-9]\d*|(SIG)?(RTMIN(\+\d+)?|RTMAX(-\d+)?))$/i.test(name) || SIGNALS.has(name.toUpperCase().replace(/^SIG/, ""));

/** -1 is no limit. */
const limit = (value: number): number => (value === -1 ? Infinity : value);

const limitRules = rulesOf<Container>([
  ["memory", "It is in MB, and must be at least 6.", unlessPodman(({ memory }) => memory && memory < LEAST_MEMORY)],
  [
    "memory_reservation",
    "It is in MB, and must be at least 6 and at most the memory.",
    unlessPodman((container) => {
      const reserved = container.memory_reservation;
      return reserved && (reserved < LEAST_MEMORY || reserved > (container.memory || Infinity));
    }),
  ],
  [
    "memory_swap",
    "It counts memory and swap together, so it needs a memory limit and cannot be below it.",
    ({ memory_swap = 0, memory }) => memory_swap > 0 && (!memory || memory_swap < memory),
  ],
  [
    "cpus",
    "It cannot be set together with cpu_period or cpu_quota.",
    ({ cpus, cpu_period, cpu_quota }) => Number(cpus) && (cpu_period || cpu_quota),
  ],
  [
    "cpus",
    "It must be between 0.01 and the number of the host's processors.",
    async ({ cpus }, engine) => Number(cpus) && (Number(cpus) < 0.01 || Number(cpus) > (await engine.info()).NCPU),
  ],
  [
    "cpu_period",
    "It is in microseconds, and must be between 1000 and 1000000.",
    ({ cpu_period }) => cpu_period && (cpu_period < 1000 || cpu_period > 1e6),
  ],
  ["cpu_quota", "It is in microseconds, and must be at least 1000.", ({ cpu_quota }) => cpu_quota && cpu_quota < 1000],
  [
    "ulimit",
    `The name must be one of: ${[...ULIMITS].join(", ")}.`,
    unlessPodman(({ ulimit }) => any(ulimit, ({ name }) => !ULIMITS.has(name.toLowerCase()))),
  ],
  ["ulimit", "soft cannot be above hard.", ({ ulimit }) => any(ulimit, ({ soft, hard }) => limit(soft) > limit(hard))],
]);

const isolationRules = rulesOf<Container>([
  [
    "capabilities",
    "Each must be one of Linux's capabilities, such as NET_ADMIN, or ALL.",
    ({ capabilities }) => any(capabilities, ({ add = [], drop = [] }) => ![...add, ...drop].every(isCapability)),
  ],
  [
    "ipc_mode",
    "It must be none, private, shareable, host or container:NAME.",
    unlessPodman(({ ipc_mode }) => ipc_mode && !/^(none|private|shareable|host|container:.+)$/.test(ipc_mode)),
  ],
  [
    "pid_mode",
    "It must be host or container:NAME.",
    async ({ pid_mode }, engine) =>
      pid_mode && !/^(host|container:.+)$/.test(pid_mode) && (await engine.release()) >= 24,
  ],
  [
    "cgroupns_mode",
    "It must be host or private.",
    unlessPodman(({ cgroupns_mode }) => cgroupns_mode && !/^(host|private)$/.test(cgroupns_mode)),
  ],
  [
    "security_opts",
    "Each must be no-new-privileges, or start with label=, apparmor= or seccomp=.",
    unlessPodman(({ security_opts = [] }) => !security_opts.every((option) => SECURITY_OPTION.test(option))),
  ],
  [
    "security_opts",
    'seccomp takes "unconfined" or the profile itself, not its path. Read it with file().',
    unlessPodman(
      ({ security_opts = [], privileged }) =>
        !privileged && security_opts.some((option) => /^seccomp[=:](?!$|unconfined$|builtin$|\s*\{)/.test(option)),
    ),
  ],
  [
    "sysctls",
    "A container can set only what it has its own of: net.*, fs.mqueue.*, and the kernel's msg, sem and shm settings.",
    ({ sysctls = {} }) => !Object.keys(sysctls).every((name) => NAMESPACED_SYSCTL.test(name)),
  ],
  [
    "sysctls",
    "A container on the host's network cannot set net.*.",
    ({ sysctls = {}, network_mode }) =>
      network_mode === "host" && Object.keys(sysctls).some((name) => /^net[./]/.test(name)),
  ],
  [
    "runtime",
    "The engine has no such runtime.",
    // A name with dots is that of a containerd shim, which the engine does not list.
    async ({ runtime }, engine) =>
      runtime && !runtime.includes(".") && !Object.hasOwn((await engine.info()).Runtimes ?? {}, runtime),
  ],
]);

const logRules = rulesOf<Container>([
  [
    "log_driver",
    "The engine has no such log driver.",
    ({ log_driver }, engine) => log_driver && log_driver !== "none" && engine.lacksDriver("Log", log_driver),
  ],
  [
    "log_opts",
    `The json-file driver takes only: ${[...FILE_LOG_OPTIONS].join(", ")}.`,
    unlessPodman(
      ({ log_driver, log_opts = {} }) =>
        log_driver === "json-file" &&
        Object.keys(log_opts).some((name) => !FILE_LOG_OPTIONS.has(name) && !name.startsWith("cache-")),
    ),
  ],
  [
    "log_opts",
    'max-size must be a size such as "10m", and max-file a number from 1 up.',
    unlessPodman(
      ({ log_driver, log_opts: { "max-size": size = "1", "max-file": count = "1" } = {} }) =>
        /^(json-file|local|)$/.test(log_driver ?? "") && (!SIZE.test(size) || !/^0*[1-9]\d*$/.test(count)),
    ),
  ],
  [
    "log_opts",
    'mode must be "blocking" or "non-blocking".',
    unlessPodman(
      ({ log_driver, log_opts: { mode } = {} }) => log_driver !== "none" && mode && !/^(non-)?blocking$/.test(mode),
    ),
  ],
]);

export const containerRules = rulesOf<Container>([
  [
    "name",
    `It must have ${PLAIN_NAME}.`,
    async ({ name }, engine) => name && !isPlainName(name) && !(/^[a-z0-9]$/i.test(name) && (await engine.isPodman())),
  ],
  ["image", `It must be an image's id, or have the form ${IMAGE_NAME}.`, ({ image }) => !isImageName(image)],
  ["working_dir", "It must be an absolute path.", ({ working_dir }) => working_dir && !isAbsolute(working_dir)],
  ["env", "Each entry must have the form NAME=value.", ({ env = [] }) => env.some((entry) => /^(=|$)/.test(entry))],
  ["stop_signal", 'It must be a signal, such as "SIGINT".', ({ stop_signal }) => stop_signal && !isSignal(stop_signal)],
  ["healthcheck", "A time must be 0s, or at least 1ms.", ({ healthcheck }) => any(healthcheck, isTooOften)],
  [
    "rm",
    "A container that removes itself can have no restart policy.",
    ({ rm, restart }) => rm && !/^(no|)$/.test(restart),
  ],
  [
    "max_retry_count",
    'It needs restart = "on-failure".',
    unlessPodman(({ max_retry_count, restart }) => max_retry_count && restart !== "on-failure"),
  ],
  ...limitRules,
  ...isolationRules,
  ...logRules,
  ...connectionRules,
  ...storageRules,
]);
