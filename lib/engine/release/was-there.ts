/** What `whyKept` says of an object that a create only took over. Undo lets go of it, or the next plan would delete it. */
export const WAS_THERE = "it was there before this run";
