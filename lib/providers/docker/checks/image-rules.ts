import type { Image } from "@/lib/providers/docker/image/prepare-builds";
import { IMAGE_NAME, isImageName, isTagName } from "./forms";
import { any, rulesOf } from "./rule";

const NEW_NAME = `It must have the form ${IMAGE_NAME}, and no digest.`;

const isPlatform = (platform: string | undefined): boolean =>
  !platform || /^[\w.()+-]+(\/[\w.-]+){0,2}$/.test(platform);

const buildRules = rulesOf<Pick<Image, "build">>([
  [
    "build",
    `Each tag must have the form ${IMAGE_NAME}, and no digest.`,
    ({ build }) => any(build, ({ tag = [] }) => !tag.every(isTagName)),
  ],
  [
    "build",
    'platform must be one platform, such as "linux/arm64".',
    ({ build }) => any(build, ({ platform }) => !isPlatform(platform)),
  ],
]);

export const imageRules = rulesOf<Image>([
  ["name", `It must have the form ${IMAGE_NAME}.`, ({ name }) => !isImageName(name)],
  ["name", NEW_NAME, ({ name, build }) => build.length > 0 && isImageName(name) && !isTagName(name)],
  ["platform", 'It must be one platform, such as "linux/arm64".', ({ platform }) => !isPlatform(platform)],
  ...buildRules,
]);

export const registryImageRules = rulesOf<Pick<Image, "name" | "build">>([
  ["name", NEW_NAME, ({ name }) => !isTagName(name)],
  ...buildRules,
]);

export const tagRules = rulesOf<Readonly<{ source_image: string; target_image: string }>>([
  [
    "source_image",
    `It must be an image's id, or have the form ${IMAGE_NAME}.`,
    ({ source_image }) => !isImageName(source_image),
  ],
  ["target_image", NEW_NAME, ({ target_image }) => !isTagName(target_image)],
]);
