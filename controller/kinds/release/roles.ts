import type { CrossNamespaceReference } from "#shared/api/fields.ts";
import type { Release } from "#shared/api/release.ts";
import { dig, sameJson } from "#shared/json.ts";
import type { Change, Informer } from "#shared/kube/informer.ts";
import { keyOf } from "#shared/kube/object.ts";
import { findCycle } from "#shared/release/cycle.ts";
import type { Evaluation } from "#shared/release/evaluate.ts";
import { unnamedModule } from "#shared/release/package.ts";
import type { Pass } from "../../pipeline/kind.ts";
import type { Topics } from "../../runtime/topics.ts";

export interface Unmet {
  reason: "WaitingForDependencies" | "DependencyCycle";
  message: string;
  role?: string;
}

type Watcher = Pick<Pass, "dependOn">;

const roleTopic = (role: string) => `role ${role}`;
const modulesTopic = (key: string) => `modules ${key}`;

function provides(release: Release | undefined): boolean {
  return release?.status?.phase === "READY" && !release.metadata.deletionTimestamp;
}

/** Which Releases hold which roles, by their statuses. Whoever asks about a role is woken when the answer may change. */
export class Roles {
  readonly #releases: Informer<Release>;
  readonly #topics: Topics;
  readonly #holders = new Map<string, Set<string>>();

  constructor(releases: Informer<Release>, topics: Topics) {
    this.#releases = releases;
    this.#topics = topics;
    releases.onChange((change) => this.#changed(change));
  }

  /** The first thing that a Release has to wait for. */
  unmet(
    release: Release,
    evaluation: Evaluation,
    clusterRoles: readonly string[],
    watcher: Watcher,
  ): Unmet | undefined {
    const self = keyOf(release.metadata);
    const holdersOf = (role: string) => {
      watcher.dependOn(roleTopic(role));
      const others = [...(this.#holders.get(role) ?? [])].filter((key) => key !== self);
      return evaluation.roles.includes(role) ? [...others, self] : others;
    };
    const isProvided = (role: string) =>
      clusterRoles.includes(role) || holdersOf(role).some((key) => key !== self && provides(this.#releases.get(key)));
    const lacks = (key: string) => {
      const needs = key === self ? evaluation.dependencies : this.#releases.get(key)?.status?.dependencies;
      return (needs ?? []).filter((role) => !isProvided(role));
    };

    const [role] = lacks(self);
    if (role === undefined) return this.#awaitedModule(evaluation, watcher);
    const message = `Waiting for the role '${role}' to be ready`;
    const cycle = findCycle(self, (key) => lacks(key).flatMap(holdersOf));
    if (!cycle) return { reason: "WaitingForDependencies", message, role };
    return {
      reason: "DependencyCycle",
      message: `${message}, but the dependencies form a cycle: ${cycle.join(" -> ")}`,
      role,
    };
  }

  #awaitedModule({ modules }: Evaluation, watcher: Watcher): Unmet | undefined {
    const awaited = modules.flatMap(({ awaits }) => awaits).find((module) => !this.#isReady(module, watcher));
    return (
      awaited && { reason: "WaitingForDependencies", message: `Waiting for the module '${keyOf(awaited)}' to be ready` }
    );
  }

  /** The name is `<release>-<module>` or `<release>`, and any dash may be the one between them. */
  #isReady({ namespace, name }: Required<CrossNamespaceReference>, watcher: Watcher): boolean {
    const words = name.split("-");
    return words.some((_, index) => {
      const key = keyOf({ namespace, name: words.slice(0, index + 1).join("-") });
      const module = words.slice(index + 1).join("-") || unnamedModule;
      watcher.dependOn(modulesTopic(key));
      return dig(this.#releases.get(key), "status", "helmReleaseStates", module, "ready") === "True";
    });
  }

  #changed({ key, current, previous }: Change<Release>): void {
    const readiness = (release?: Release) =>
      Object.entries(release?.status?.helmReleaseStates ?? {}).filter(([, { ready }]) => ready === "True");
    if (!sameJson(readiness(current), readiness(previous))) this.#topics.announce(modulesTopic(key));

    const standing = (release?: Release) => [provides(release), release?.status?.roles, release?.status?.dependencies];
    if (sameJson(standing(current), standing(previous))) return;
    const [held, holds] = [previous?.status?.roles ?? [], current?.status?.roles ?? []];
    for (const role of held) {
      const holders = this.#holders.get(role);
      if (holders?.delete(key) && holders.size === 0) this.#holders.delete(role);
    }
    for (const role of holds) this.#holders.set(role, (this.#holders.get(role) ?? new Set<string>()).add(key));
    for (const role of new Set([...held, ...holds])) this.#topics.announce(roleTopic(role));
  }
}
