export interface ModuleReport {
  name: string;
  /** Ready: its newest render is applied and healthy. */
  phase: "Waiting" | "Progressing" | "Ready" | "Failed" | "Suspended";
  message: string;
  /** Of its newest render; absent until there is one. */
  rendered?: { at: string; warnings: string[]; notes?: unknown };
}
