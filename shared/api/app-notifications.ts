import { z } from "zod";

export const notifications = z.object({
  slack: z
    .object({ webhookURL: z.string().max(2048).optional().describe("The incoming webhook's address.") })
    .optional()
    .describe("Posts to Slack."),
  onSyncSuccess: z.boolean().optional().describe("Tell when a sync succeeds."),
  onSyncFailure: z.boolean().optional().describe("Tell when a sync fails."),
  onHealthDegraded: z.boolean().optional().describe("Tell when the App turns Degraded."),
});
export type Notifications = z.infer<typeof notifications>;
