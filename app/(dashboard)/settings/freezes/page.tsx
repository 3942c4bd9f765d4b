import { Snowflake } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import { addFreezeAction, removeFreezeAction } from "@/app/actions/policies";
import { FreezeFields } from "@/components/policies/freeze-fields";
import { Badge } from "@/components/ui/badge";
import { EmptyState } from "@/components/ui/empty-state";
import { DangerDialog, FormDialog } from "@/components/ui/form-dialog";
import { ListRow } from "@/components/ui/list-row";
import { Section } from "@/components/ui/page";
import { type FreezeListing, listFreezes } from "@/lib/server/freezes/freezes";
import { labelScopes } from "@/lib/server/policies/scopes";

export const metadata: Metadata = { title: "Freezes" };

function FreezeRow({ freeze, place }: Readonly<{ freeze: FreezeListing; place?: string }>): ReactNode {
  const { id, reason, schedule, status, until } = freeze;
  const badge =
    status === "now" ? (
      <Badge tone="blue">
        <Snowflake /> In force
      </Badge>
    ) : (
      status === "over" && <Badge>Over</Badge>
    );
  const detail = (
    <>
      {place} · {schedule}
      {until && (
        <p>
          {status === "now" ? "Ends" : "Begins"} on {until}
        </p>
      )}
    </>
  );
  return (
    <ListRow title={reason} badge={badge} detail={detail}>
      <DangerDialog
        opener="Remove"
        title="Remove this freeze"
        description="Approved plans can then be applied at those times."
        action={removeFreezeAction}
        input={{ id }}
        submit="Remove freeze"
      />
    </ListRow>
  );
}

export default async function FreezesPage(): Promise<ReactNode> {
  const grant = await authorizePage("server.policies", {});
  const freezes = await listFreezes(grant);
  const places = await labelScopes(
    grant,
    freezes.map(({ scope }) => scope),
  );
  return (
    <Section
      title="Freezes"
      description="No apply starts in a freeze, but people can plan and approve. An undo and an emergency rollback pass."
      actions={
        <FormDialog
          openerLook="primary"
          title="Add a freeze"
          description="Its times follow the clocks of its time zone, through daylight saving."
          action={addFreezeAction}
          submit="Add freeze"
        >
          <FreezeFields />
        </FormDialog>
      }
    >
      {freezes.length === 0 && (
        <EmptyState title="No freezes">Add one for the weekend, the night or a holiday.</EmptyState>
      )}
      <ul className="divide-y">
        {freezes.map((freeze) => (
          <FreezeRow key={freeze.id} freeze={freeze} place={places.get(freeze.scope)} />
        ))}
      </ul>
    </Section>
  );
}
