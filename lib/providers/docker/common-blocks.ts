import { required } from "@/lib/providers/sdk/fields";
import { oneOf } from "@/lib/providers/sdk/validation";
import { t } from "@/lib/values/type";
import { amount, duration, flag, labelsBlock, mayBeSecret, single, text, textList, textMap } from "./shared";
import { each, labels, nanoseconds, once, orElse, shape } from "./wire";

// Blocks that containers and services have alike.

export const mountsBlock = {
  nesting: "set",
  fields: {
    target: required(t.string),
    type: { ...required(t.string), validate: oneOf("bind", "volume", "tmpfs") },
    source: text,
    read_only: flag,
    bind_options: single({
      propagation: { ...text, validate: oneOf("private", "rprivate", "shared", "rshared", "slave", "rslave") },
    }),
    volume_options: single({
      no_copy: flag,
      labels: labelsBlock,
      driver_name: text,
      driver_options: textMap,
      subpath: text,
    }),
    tmpfs_options: single({ size_bytes: amount, mode: amount }),
  },
} as const;

const volumeOptions = shape({
  no_copy: "NoCopy",
  labels: ["Labels", labels],
  subpath: "Subpath",
  driver_name: "DriverConfig.Name",
  driver_options: "DriverConfig.Options",
});

export const mountsWire = each(
  shape({
    type: "Type",
    target: "Target",
    source: "Source",
    read_only: "ReadOnly",
    bind_options: ["BindOptions", once(shape({ propagation: "Propagation" }))],
    tmpfs_options: ["TmpfsOptions", once(shape({ size_bytes: "SizeBytes", mode: "Mode" }))],
    volume_options: ["VolumeOptions", once(volumeOptions)],
  }),
);

const period = { ...duration, default: "0s" };

export const healthcheckFields = {
  test: mayBeSecret(textList),
  interval: period,
  timeout: period,
  start_period: period,
  retries: { ...amount, default: 0 },
} as const;

export const healthcheckWire = once(
  shape({
    test: "Test",
    interval: ["Interval", orElse(0, nanoseconds)],
    timeout: ["Timeout", orElse(0, nanoseconds)],
    start_period: ["StartPeriod", orElse(0, nanoseconds)],
    start_interval: ["StartInterval", orElse(0, nanoseconds)],
    retries: ["Retries", orElse(0)],
  }),
);
