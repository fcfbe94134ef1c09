import type { App, AppStatus } from "#shared/api/app.ts";
import type { Notifications } from "#shared/api/app-notifications.ts";
import { hashOf } from "#shared/json.ts";

export type NoticeEvent = "SyncSucceeded" | "SyncFailed" | "HealthDegraded" | "ApprovalRequired";

/** A change of an App's state. It is the data of a message template, and the body of the generic hook. */
export interface Notice {
  /** The same on every try to deliver it. */
  id: string;
  time: string;
  event: NoticeEvent;
  namespace: string;
  name: string;
  revision: string;
  /** Why it failed, is degraded or is held. */
  message: string;
  /** Who asked for the operation; empty for an automated sync. */
  triggeredBy: string;
  health: string;
  url: string;
}

/** A state that is worth a message. While its `key` stays the same, it is the same state. */
interface State extends Partial<Pick<Notice, "revision" | "message" | "triggeredBy">> {
  key: unknown;
}

interface Subject {
  isWanted(settings: Notifications): boolean | undefined;
  stateOf(status: AppStatus): State | undefined;
  /** Follows "App namespace/name". */
  headline: string;
}

const subjects: Record<NoticeEvent, Subject> = {
  SyncSucceeded: {
    isWanted: (settings) => settings.onSyncSuccess,
    stateOf: ({ lastSyncAt, revision }) => (lastSyncAt ? { key: lastSyncAt, revision } : undefined),
    headline: "synced",
  },
  SyncFailed: {
    isWanted: (settings) => settings.onSyncFailure,
    stateOf({ conditions, observedRevision: revision }) {
      const error = conditions?.find(({ type, status }) => type === "SyncError" && status === "True");
      return error && { key: [error.reason, revision], revision, message: error.message };
    },
    headline: "failed to sync",
  },
  HealthDegraded: {
    isWanted: (settings) => settings.onHealthDegraded,
    stateOf: ({ healthStatus, healthReason: message, revision }) =>
      healthStatus === "Degraded" ? { key: healthStatus, revision, message } : undefined,
    headline: "is degraded",
  },
  ApprovalRequired: {
    isWanted: (settings) => settings.onApprovalRequired ?? true,
    stateOf: ({ pending }) =>
      pending?.reason === "ApprovalRequired" || pending?.reason === "MassPrune"
        ? { key: pending.objectHash, revision: pending.revision, message: pending.message }
        : undefined,
    headline: "waits for approval",
  },
};

/** What to tell of a step from one status to the next. */
export function noticesOf(previous: App, { metadata, spec, status = {} }: App, now: Date): Notice[] {
  return Object.entries(subjects).flatMap(([event, subject]) => {
    const state = spec.notifications && subject.isWanted(spec.notifications) && subject.stateOf(status);
    if (!state || hashOf(state.key) === hashOf(subject.stateOf(previous.status ?? {})?.key)) return [];
    const { revision = "", message = "", triggeredBy = "" } = state;
    const { namespace = "", name, uid, resourceVersion } = metadata;
    const id = hashOf([uid, resourceVersion, event]).slice(0, 32);
    const { healthStatus: health = "Unknown", url = "" } = status;
    const time = now.toISOString();
    return { id, time, event: event as NoticeEvent, namespace, name, revision, message, triggeredBy, health, url };
  });
}

export function defaultText({ event, namespace, name, revision, message, triggeredBy, url }: Notice): string {
  const details = { Revision: revision, "Asked for by": triggeredBy, Address: url };
  const lines = Object.entries(details).map(([label, value]) => value && `${label}: ${value}`);
  return [`App ${namespace}/${name} ${subjects[event].headline}`, message, ...lines].filter(Boolean).join("\n");
}
