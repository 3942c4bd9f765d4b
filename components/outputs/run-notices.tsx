import { Share2 } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import { LinkToRun } from "@/components/run/run-link";
import type { RunPage } from "@/components/run/run-page";
import { Notice } from "@/components/ui/notice";
import { plural } from "@/components/ui/plural";
import type { ReaderView, ReadView } from "@/lib/server/outputs/run-outputs";
import { OtherWorkspace, OutputNames } from "./names";

function Read({ source, names, addresses, changes }: ReadView): ReactNode {
  return (
    <li className="flex gap-1.5" title={addresses.join("\n")}>
      <Share2 className="mt-px" />
      <span className="min-w-0 wrap-anywhere">
        Reads {names?.length ? <OutputNames names={names} /> : "the outputs"} of <OtherWorkspace name={source?.name} />
        {source?.run && (
          <>
            , at version {source.serial} from its <LinkToRun run={source.run} />
          </>
        )}
        .
        {changes.length > 0 && (
          <>
            {" "}
            Changed since the last apply here: <OutputNames names={changes.map(({ name }) => name)} />.
          </>
        )}
      </span>
    </li>
  );
}

function Reader({ name, names, run, isArchived }: ReaderView): ReactNode {
  return (
    <>
      <OtherWorkspace name={name} /> (<OutputNames names={names} />
      {isArchived && ", once it is no longer archived"}
      {run && (
        <>
          , in its <LinkToRun run={run} />
        </>
      )}
      )
    </>
  );
}

export function SharedOutputsNotices({ run, shared: { reads, readers, hiddenReaders } }: RunPage): ReactNode {
  const lead =
    run.serial !== null
      ? "This run changed shared outputs. Planned again with them:"
      : run.planOnly
        ? "This plan changes outputs that are read by"
        : "This plan changes shared outputs. After its apply, Plandock plans their readers again:";
  return (
    <>
      {reads.length > 0 && (
        <ul aria-label="Outputs that it reads" className="grid grid-cols-1 gap-0.5 text-sm text-muted">
          {reads.map((read, index) => (
            <Read key={index} {...read} />
          ))}
        </ul>
      )}
      {readers.length + hiddenReaders > 0 && (
        <Notice tone="blue">
          {lead}{" "}
          {readers.map((reader, index) => (
            <Fragment key={reader.name}>
              {index > 0 && ", "}
              <Reader {...reader} />
            </Fragment>
          ))}
          {hiddenReaders > 0 &&
            `${readers.length > 0 ? " and " : ""}${plural(hiddenReaders, "workspace")} that you cannot see`}
          .
        </Notice>
      )}
    </>
  );
}
