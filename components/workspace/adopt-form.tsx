"use client";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { adoptAction } from "@/app/actions/history";
import { ActionForm } from "@/components/ui/action-form";
import { Checkbox } from "@/components/ui/fields";
import type { UnmanagedObject } from "@/lib/server/adoption/adopt";

const TITLES = { docker_container: "Containers", docker_network: "Networks", docker_volume: "Volumes" };

type Props = Readonly<{
  workspace: string;
  unmanaged: readonly UnmanagedObject[];
  /** The Compose project that they are. It is adopted whole, unless some are unticked. */
  project?: string;
}>;

export function AdoptForm({ workspace, unmanaged, project }: Props): ReactNode {
  const router = useRouter();
  return (
    <ActionForm
      action={adoptAction}
      input={{ workspace }}
      submit={project ? `Adopt ${project}` : "Write the configuration"}
      onDone={({ uploadId, path }) =>
        router.push(`/workspaces/${workspace}/new?${new URLSearchParams({ upload: uploadId, open: path })}`)
      }
    >
      <div className="grid grid-cols-1 gap-5 md:grid-cols-3">
        {Object.entries(TITLES).map(([type, title]) => {
          const own = unmanaged.filter((object) => object.type === type);
          return (
            <fieldset key={type} className="grid min-w-0 content-start gap-2.5 wrap-anywhere">
              <legend className="mb-2 text-sm font-semibold">{title}</legend>
              {own.map(({ objectId, name, detail }) => (
                <Checkbox
                  key={objectId}
                  name="objectIds"
                  value={objectId}
                  defaultChecked={!!project}
                  label={<span className="font-mono">{name}</span>}
                  hint={detail}
                />
              ))}
              {own.length === 0 && <p className="text-sm text-muted">None.</p>}
            </fieldset>
          );
        })}
      </div>
    </ActionForm>
  );
}
