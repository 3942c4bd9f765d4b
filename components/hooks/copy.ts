import { toast } from "sonner";

/** `advice` says how to get the text where the browser refuses. */
export async function copy(text: string, advice: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
    toast.success("Copied.");
  } catch {
    toast.error(`The browser did not allow copying. ${advice}`);
  }
}
