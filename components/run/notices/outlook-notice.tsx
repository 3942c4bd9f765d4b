import { CirclePause, CircleSlash, CircleStop, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import type { Place } from "@/components/review/use-place";
import { Addresses } from "@/components/run/addresses";
import { plural } from "@/components/ui/plural";
import type { Named, Outlook } from "@/lib/review/outlook";

const NO_UNDO: Record<NonNullable<Outlook["noUndo"]>, string> = {
  "no-watch": "Not undone if it fails: the watch is turned off.",
  "only-deletes": "It only deletes, so it cannot be undone.",
  "nothing-well": "Not undone if it fails: it changes no container that is running well.",
  "left-in-place": "Not undone if it fails: this workspace leaves a failed release in place. Undo now takes it back",
};

type LineProps = Readonly<{ icon?: ReactNode; text: ReactNode; named?: Named; place: Place }>;

function Line({ icon, text, named, place }: LineProps): ReactNode {
  return (
    <li className="flex gap-2">
      <span className="flex h-6 w-4 shrink-0 items-center text-muted">{icon}</span>
      <span className="flex min-w-0 flex-wrap items-center gap-x-3 leading-6">
        <span className={icon ? "font-medium" : undefined}>{text}</span>
        <span className="contents text-muted">{named && <Addresses {...{ named, place }} />}</span>
      </span>
    </li>
  );
}

function undoText({ noUndo, watch, exceptions }: Outlook): string {
  const extent = exceptions.length > 0 ? ", all but this:" : ", wholly.";
  if (!noUndo) return `Watched for ${watch.seconds} s. If it fails it is undone automatically${extent}`;
  return NO_UNDO[noUndo] + (noUndo === "left-in-place" ? extent : "");
}

/** Before an approval: what stops, and how much can be taken back. */
export function OutlookNotice({ outlook, place }: Readonly<{ outlook: Outlook; place: Place }>): ReactNode {
  const { restarts, stops, noUndo, exceptions } = outlook;
  const counted = ({ count }: Named, verb: string): string => `${plural(count, "container")} will ${verb}`;
  return (
    <ul aria-label="What the apply will do" className="grid grid-cols-1 text-sm">
      {restarts.count > 0 && (
        <Line icon={<CirclePause />} text={counted(restarts, "restart")} named={restarts} place={place} />
      )}
      {stops.count > 0 && (
        <Line icon={<CircleStop />} text={counted(stops, "stop for good")} named={stops} place={place} />
      )}
      {restarts.count + stops.count === 0 && (
        <Line icon={<CirclePause />} text="No container will stop." place={place} />
      )}
      <Line icon={noUndo ? <CircleSlash /> : <Undo2 />} text={undoText(outlook)} place={place} />
      {exceptions.map(({ note, ...named }) => (
        <Line key={note} text={`${note}:`} {...{ named, place }} />
      ))}
    </ul>
  );
}
