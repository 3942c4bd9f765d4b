import { expressionOf } from "@/lib/config/blocks/body";
import { keyword } from "@/lib/config/blocks/constants";
import type { Block, Body } from "@/lib/hcl/ast";
import type { Span } from "@/lib/hcl/source";
import { object, type Path } from "@/lib/values/value";
import { type Frame, valuesIn } from "./frame";
import { distinct, type Origin, sameText } from "./origins";
import { both, type Pair } from "./pairs";
import { trace } from "./trace-expression";
import { turnsOf, within } from "./trace-loop";

const nameOf = ({ type, labels }: Block): string => (type === "dynamic" ? labels[0].text : type);

/** The names of a body's arguments and blocks. */
export const membersOf = (...bodies: readonly Body[]): string[] => [
  ...new Set(bodies.flatMap(({ attributes, blocks }) => [...attributes.keys(), ...blocks.map(nameOf)])),
];

/** Where an argument, or the first block of a type, is written. */
export const spanOf = ({ attributes, blocks }: Body, name: string): Span | undefined =>
  attributes.get(name)?.span ?? blocks.find((block) => nameOf(block) === name)?.header;

const traceBodies = (frame: Frame, bodies: Pair<Body>): Origin[] =>
  membersOf(...bodies).flatMap((name) => traceMember(frame, bodies, name));

function traceDynamic(frame: Frame, blocks: Pair<Block>): Origin[] {
  const collections = both(blocks, ({ body }) => expressionOf(body.attributes.get("for_each")!));
  const contents = both(blocks, ({ body }) => body.blocks[0].body);
  const [was, iterator] = both(blocks, (block) => {
    const renamed = block.body.attributes.get("iterator");
    return (renamed && keyword(renamed.value)) ?? nameOf(block);
  });
  if (was !== iterator) return [frame.comparison.origins.edit(blocks[0].span, blocks[1].span)];

  const values = valuesIn(frame, collections);
  if (values[1].kind === "unknown") return trace(frame, collections);
  const turns = both(values, (collection) => new Map(turnsOf(collection).map((turn) => [turn.step, turn])));
  return [...new Set([...turns[1].keys(), ...turns[0].keys()])].flatMap((step) => {
    const [old, now] = both(turns, (side) => side.get(step));
    if (!old || !now) return trace(frame, collections, [step]);
    const bound = both([old, now], ({ key, value }) => object({ key, value }));
    const inner = within(frame, [iterator, bound, ([, ...path]) => trace(frame, collections, [step, ...path])]);
    return traceBodies(inner, contents);
  });
}

/** Why an argument, or the blocks of one type, differ. */
export function traceMember(frame: Frame, bodies: Pair<Body>, name: string, path: Path = []): Origin[] {
  const { origins } = frame.comparison;
  const removed = (): Origin[] => [
    origins.edit(undefined, bodies[1].span, (place) => `${name} was removed from the block at ${place}`),
  ];
  const added = (span: Span): Origin[] => [origins.edit(undefined, span, (place) => `${name} was added at ${place}`)];

  const [old, now] = both(bodies, ({ attributes }) => attributes.get(name));
  if (old && now) return trace(frame, both([old, now], expressionOf), path);
  if (old || now) return now ? added(now.span) : removed();

  // Blocks have no names. Those whose text is unchanged go together, and the rest in order.
  const [olds, news] = both(bodies, ({ blocks }) => blocks.filter((block) => nameOf(block) === name));
  const kept = news.map((block) => {
    const at = olds.findIndex(({ span }) => sameText(span, block.span));
    return at < 0 ? undefined : olds.splice(at, 1)[0];
  });
  const found = news.flatMap((block, at) => {
    const before = kept[at] ?? olds.shift();
    if (!before) return added(block.span);
    if (before.type !== block.type) return [origins.edit(before.span, block.span)];
    return block.type === "dynamic"
      ? traceDynamic(frame, [before, block])
      : traceBodies(frame, [before.body, block.body]);
  });
  return distinct([...found, ...(olds.length > 0 ? removed() : [])]);
}
