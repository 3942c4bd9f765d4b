import { warning } from "@/lib/hcl/diagnostic";
import type { ExistingObject } from "@/lib/providers/docker/adoption/existing";
import type { Entry } from "./entry";
import type { Project } from "./load";
import { isOn, type Profiles, type Resources } from "./resources";

export type Service = Readonly<{
  name: string;
  entry: Entry;
  identifier: string;
  profiles: Profiles;
  /** An expression, unless there is just one. */
  replicas?: string;
  /** The services that its `depends_on` and `links` name. */
  dependencies: Set<Service>;
  /** Those, and the ones whose namespaces or volumes it shares. */
  needs: Set<Service>;
  /** What other services wait for. */
  conditions: Set<string>;
  /** The names that other services' `links` give it. */
  linkAliases: string[];
  /** The container that is adopted for each replica. */
  existing: readonly (ExistingObject | undefined)[];
}>;

export type Stack = Readonly<{ project: Project; resources: Resources; services: ReadonlyMap<string, Service> }>;

const CONDITIONS = ["service_started", "service_healthy", "service_completed_successfully"];

const serviceNamed = ({ services }: Stack, name: string, at: Entry): Service =>
  services.get(name) ?? at.refuse(`names the service ${name}, which the project does not have`);

/** A reference to the first container of a service, for another that shares something with it. */
export function containerOf(stack: Stack, user: Service, name: string, at: Entry): string {
  const service = serviceNamed(stack, name, at);
  user.needs.add(service);
  return `docker_container.${service.identifier}${service.replicas || service.profiles.length ? "[0]" : ""}`;
}

const containersOf = ({ name, options }: Project): ExistingObject[] =>
  options.existing?.filter(({ type, compose }) => type === "docker_container" && compose?.project === name) ?? [];

/** Compose leaves gaps in a service's numbers, so a single container is adopted whichever it has. */
function adoptedFor(project: Project, service: string, count: number): Service["existing"] {
  const own = containersOf(project).filter(({ compose }) => compose!.key === service);
  const numbered = (replica: number): ExistingObject | undefined =>
    own.find(({ compose }) => compose!.replica === replica);
  if (count === 1) return own.length ? [numbered(1) ?? own[0]] : [];
  const last = Math.max(0, ...own.map(({ compose }) => compose!.replica));
  return Array.from({ length: Math.min(count, last) }, (_, index) => numbered(index + 1));
}

/** Turns on the profiles of what is adopted, and names the project's containers that are not. */
function settleAdoption({ project, resources, services }: Stack): void {
  for (const { profiles, existing } of services.values())
    if (existing.some(Boolean) && !isOn(profiles, resources.active)) resources.active.push(profiles[0]);
  for (const container of containersOf(project)) {
    if (services.get(container.compose!.key)?.existing.includes(container)) continue;
    const detail = `The container ${container.name} is of this project, but the files have no place for it.`;
    project.warnings.push(warning(undefined, "Not adopted", detail));
  }
}

export function readServices(project: Project, resources: Resources): Stack {
  const services = new Map<string, Service>();
  const stack = { project, resources, services };
  for (const [name, entry] of project.root.get("services")?.entries() ?? []) {
    if (!/^[\w.-]+$/.test(name)) entry.refuse("must have a name of letters, digits, dots, dashes and underscores");
    if (entry.get("provider")) entry.refuse("is run by a provider of Compose, which has no counterpart");
    const [scale, deployed] = [entry.get("scale"), entry.get("deploy", "replicas")];
    if (scale && deployed && scale.current() !== deployed.current()) scale.refuse("must agree with deploy.replicas");
    const replicas = (scale ?? deployed)?.number();
    services.set(name, {
      name,
      entry,
      identifier: resources.identifier("docker_container", name),
      profiles: [
        ...new Set(
          entry
            .get("profiles")
            ?.items()
            .map((profile) => profile.settled()),
        ),
      ],
      replicas: replicas === "1" ? undefined : replicas,
      dependencies: new Set(),
      needs: new Set(),
      conditions: new Set(),
      linkAliases: [],
      existing: adoptedFor(project, name, Number((scale ?? deployed)?.current() ?? 1)),
    });
  }
  if (services.size === 0) project.root.refuse("has no services");
  settleAdoption(stack);

  for (const { entry, dependencies, needs } of services.values()) {
    for (const [name, dependency] of entry.get("depends_on")?.entries() ?? []) {
      const isOptional = dependency.get("required")?.isOn() === false;
      if (isOptional && !services.has(name)) {
        dependency.leaveOut("is not a service of the project");
        continue;
      }
      const [target, condition] = [
        serviceNamed(stack, name, dependency),
        dependency.get("condition")?.settled() ?? CONDITIONS[0],
      ];
      if (!CONDITIONS.includes(condition))
        dependency.refuse(`must have one of the conditions ${CONDITIONS.join(", ")}`);
      if (dependency.get("restart")?.isOn())
        dependency.need("restart").leaveOut("is left out: a container does not restart with the one it depends on");
      target.conditions.add(condition);
      dependencies.add(target);
    }
    for (const link of entry.get("links")?.items() ?? []) {
      const [name, alias] = link.settled().split(":");
      const target = serviceNamed(stack, name, link);
      dependencies.add(target);
      if (alias) target.linkAliases.push(alias);
    }
    for (const target of dependencies) needs.add(target);
  }
  return stack;
}

export function refuseCycles({ services }: Stack): void {
  const done = new Set<Service>();
  function visit(service: Service, trail: readonly Service[]): void {
    if (done.has(service)) return;
    const way = [...trail, service];
    if (trail.includes(service)) service.entry.refuse(`depends on itself: ${way.map(({ name }) => name).join(" → ")}`);
    for (const next of service.needs) visit(next, way);
    done.add(service);
  }
  for (const service of services.values()) visit(service, []);
}
