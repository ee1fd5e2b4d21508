import { z } from "zod";
import type { Column } from "./info.js";
import { hideChannelLabels } from "./mentions.js";

export const Cell = z.object({
  column_id: z.string().optional(),
  key: z.string().optional(),
  text: z.string().optional().catch(undefined),
  value: z.unknown().optional(),
});
export type Cell = z.infer<typeof Cell>;

export function cellText(cell: Cell | undefined, _column: Column): string {
  return hideChannelLabels(cell?.text ?? String(cell?.value ?? ""));
}
