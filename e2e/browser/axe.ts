import AxeBuilder from "@axe-core/playwright";
import { expect } from "./fixtures";

/** What axe finds on the page as it is, light and dark. */
export async function violationsOn(page) {
  await expect(page.getByText(/^(Loading|Drawing|Comparing).*…$/)).toHaveCount(0);
  const violations = [];
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    const axe = new AxeBuilder({ page }).setLegacyMode();
    // Nothing but colours differs in the dark.
    const found = await (colorScheme === "dark" ? axe.withRules("color-contrast") : axe).analyze();
    for (const { id, nodes } of found.violations)
      violations.push(`${colorScheme}: ${id} in ${nodes[0].html} ${nodes[0].failureSummary}`);
  }
  return violations;
}

export const expectAccessible = async (page) => expect(await violationsOn(page)).toEqual([]);
