import { field, type Redacted, textOf } from "@/lib/secrets/redacted";
import type { ResourceView } from "./resources";

export type SearchFact = Readonly<{ label: "name" | "id" | "image" | "port"; text: string }>;

const LONGEST_FACT = 500;

const PATHS = {
  name: ["name"],
  id: ["id"],
  image: ["image", "task_spec.container_spec.image"],
  port: ["ports.external", "endpoint_spec.ports.published_port"],
} as const;

/** A secret has no text, so it is never among them. */
function textsAt(value: Redacted | undefined, steps: readonly string[]): string[] {
  if (!value) return [];
  if ("items" in value) return value.items.flatMap((item) => textsAt(item, steps));
  if (steps.length > 0) return textsAt(field(value, steps[0]), steps.slice(1));
  const text = textOf(value);
  return text && text.length <= LONGEST_FACT && !/\p{Cc}/u.test(text) ? [text] : [];
}

const isImage = ({ block }: ResourceView): boolean => /(^|\.)docker_image\.[^.]+$/.test(block);

/** A container often names its image by id. Each `docker_image` with that id knows one of its tags. */
function imageNames(resources: readonly ResourceView[]): Map<string, Set<string>> {
  const names = new Map<string, Set<string>>();
  for (const { attributes } of resources.filter(isImage)) {
    const name = textOf(field(attributes, "name"));
    if (!name) continue;
    for (const id of ["id", "image_id", "repo_digest"].flatMap((id) => textsAt(attributes, [id])))
      names.set(id, (names.get(id) ?? new Set<string>()).add(name));
  }
  return names;
}

/** What each resource of one state can be found by, besides its address. */
export function searchFacts(resources: readonly ResourceView[]): SearchFact[][] {
  const names = imageNames(resources);
  return resources.map((resource) => {
    const texts = (label: SearchFact["label"]): string[] =>
      PATHS[label].flatMap((path) => textsAt(resource.attributes, path.split(".")));
    const facts = (label: SearchFact["label"], found = texts(label)): SearchFact[] =>
      Array.from(new Set(found), (text) => ({ label, text }));
    if (isImage(resource))
      return [...facts("image", texts("name")), ...facts("id", textsAt(resource.attributes, ["image_id"]))];
    const images = texts("image").flatMap((image) => [...(names.get(image) ?? [image])]);
    return [...facts("name"), ...facts("image", images), ...facts("port"), ...facts("id")];
  });
}
