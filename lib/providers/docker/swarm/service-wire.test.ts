// The JSON on the right is that of ServiceSpec in Docker's Engine API.
import { expect, test } from "vitest";
import { serviceWire } from "./service-wire";

const task = (settings, json) => [{ task_spec: [settings] }, { TaskTemplate: json }];
const container = (settings, json) => task({ container_spec: [settings] }, { ContainerSpec: json });

// prettier-ignore
test.each([
  container({ env: { A: "b=c", EMPTY: "" } }, { Env: ["A=b=c", "EMPTY="] }),
  container({ hosts: [{ host: "db", ip: "10.0.0.5" }] }, { Hosts: ["10.0.0.5 db"] }),
  container({ stop_grace_period: "10s" }, { StopGracePeriod: 10e9 }),
  container({ cap_add: ["CAP_CHOWN"], sysctl: { "net.core.somaxconn": "512" } }, { CapabilityAdd: ["CAP_CHOWN"], Sysctls: { "net.core.somaxconn": "512" } }),
  container({ secrets: [{ secret_id: "1", secret_name: "key", file_name: "key.pem", file_uid: "0", file_mode: 0o400 }] },
    { Secrets: [{ SecretID: "1", SecretName: "key", File: { Name: "key.pem", UID: "0", Mode: 256 } }] }),
  task({ resources: [{ limits: [{ nano_cpus: 5e8, memory_bytes: 1024 }] }] }, { Resources: { Limits: { NanoCPUs: 5e8, MemoryBytes: 1024 } } }),
  task({ resources: [{ reservation: [{ generic_resources: [{ named_resources_spec: ["GPU=UUID1"], discrete_resources_spec: ["SSD=3"] }] }] }] },
    { Resources: { Reservations: { GenericResources: [{ NamedResourceSpec: { Kind: "GPU", Value: "UUID1" } }, { DiscreteResourceSpec: { Kind: "SSD", Value: 3 } }] } } }),
  task({ restart_policy: [{ condition: "on-failure", delay: "3s", max_attempts: 4 }] }, { RestartPolicy: { Condition: "on-failure", Delay: 3e9, MaxAttempts: 4 } }),
  task({ placement: [{ prefs: ["node.labels.rack"] }] }, { Placement: { Preferences: [{ Spread: { SpreadDescriptor: "node.labels.rack" } }] } }),
  task({ networks_advanced: [{ id: "back", driver_opts: ["a=b"] }] }, { Networks: [{ Target: "back", DriverOpts: { a: "b" } }] }),
  [{ mode: [{ global: true, replicated: [] }] }, { Mode: { Global: {} } }],
  [{ mode: [{ global: false, replicated: [{ replicas: 0 }] }] }, { Mode: { Replicated: { Replicas: 0 } } }],
  [{ update_config: [{ max_failure_ratio: "0.15", monitor: "15s" }] }, { UpdateConfig: { MaxFailureRatio: 0.15, Monitor: 15e9 } }],
  [{ endpoint_spec: [{ ports: [{ target_port: 80, published_port: 8080, publish_mode: "host" }] }] },
    { EndpointSpec: { Ports: [{ TargetPort: 80, PublishedPort: 8080, PublishMode: "host" }] } }],
])("%j is written as %j, and read back", (service, json) => {
  expect(serviceWire.write(service)).toEqual(json);
  expect(serviceWire.read(json)).toMatchObject(service);
});

test("what Docker leaves out reads as its default", () =>
  expect(serviceWire.read({ TaskTemplate: {} })).toMatchObject({
    task_spec: [{ runtime: "container", force_update: 0, restart_policy: [{ condition: "any" }] }],
    endpoint_spec: [{ mode: "vip", ports: [] }],
  }));
