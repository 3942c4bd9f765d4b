// A container names its networks and volumes by text. This finds the objects that the texts mean.
import { append } from "@/lib/collections/maps";
import type { BlockChange } from "@/lib/review/diff/changes";
import type { Side } from "@/lib/review/names";
import { SECRET_TEXT } from "@/lib/values/flags";
import { type DockerObject, type ObjectType, UNKNOWN } from "./objects";

/** `needs` are the blocks that its own block needs. `host` is null where that is not known. */
export type Located = BlockChange &
  DockerObject &
  Readonly<{ type: ObjectType; host: string | null; needs: readonly string[] }>;

/** For each text, the object that it means, if the workspace has one. */
export type Resolve = (
  user: Located,
  side: Side,
  type: ObjectType,
  texts: readonly string[],
) => (Located | undefined)[];

const isOpaque = (text: string): boolean => text === UNKNOWN || text === SECRET_TEXT;

/** The keys of an instance and of its modules. */
const keysOf = ({ key }: Located): string[] => key.match(/\[(\d+|"(\\.|[^"])*")\]/g) ?? [];

export function resolverOf(objects: readonly Located[]): Resolve {
  const [byText, byBlock] = [new Map<string, Located[]>(), new Map<string, Located[]>()];
  for (const object of objects) {
    append(byBlock, object.block, object);
    for (const side of ["before", "after"] as const)
      for (const text of [object[side]?.id, object[side]?.name])
        if (text && !isOpaque(text)) append(byText, `${side} ${object.type} ${text}`, object);
  }

  /** Two hosts may each have a network of one name. A container may still name one that is going. */
  function named(user: Located, side: Side, type: ObjectType, text: string): Located | undefined {
    const found = [side, "before", "after"].flatMap((when) => byText.get(`${when} ${type} ${text}`) ?? []);
    return found.find(({ host }) => host === user.host) ?? found.find(({ host }) => !host || !user.host);
  }

  /** A text that cannot be read means something that the block needs, and whose own name or id reads the same. */
  function candidates(user: Located, side: Side, type: ObjectType, text: string): Located[] {
    const keys = keysOf(user);
    return user.needs.flatMap((block) => {
      const fitting = (byBlock.get(block) ?? []).filter(
        (one) => one.type === type && [one[side]?.id, one[side]?.name].includes(text),
      );
      const paired = fitting.filter((one) => keysOf(one).every((key) => keys.includes(key)));
      return paired.length > 0 ? paired : fitting;
    });
  }

  return (user, side, type, texts) => {
    const found = texts.map((text) => named(user, side, type, text));
    for (const text of new Set(texts.filter(isOpaque))) {
      const places = texts.flatMap((other, index) => (other === text ? index : []));
      const left = candidates(user, side, type, text).filter((one) => !found.includes(one));
      // With more candidates than places, any choice would be a guess.
      if (left.length <= places.length) left.forEach((one, index) => (found[places[index]] = one));
    }
    return found;
  };
}
