import { existsSync } from "node:fs";
import type { RequestOptions } from "node:https";
import type { LookupFunction } from "node:net";
// The package's index would load every generated API class, which we never use.
import { KubeConfig } from "@kubernetes/client-node/dist/config.js";
import { Agent, type Dispatcher, ProxyAgent } from "undici";
import { Failure, messageOf } from "../failure.ts";
import { hashOf, type JsonObject } from "../json.ts";

const credentialsLifetimeMs = 30_000;
const pooledConnections = 32;

interface Tls {
  ca?: string;
  cert?: string;
  key?: string;
  servername?: string;
  rejectUnauthorized: boolean;
}

export interface Credentials {
  authorization: string | undefined;
  /** Pooled, for requests that end. */
  requests: Dispatcher;
  /** Unbounded, because each watch holds a connection for minutes. */
  watches: Dispatcher;
  tls: Tls;
}

export interface KubeconfigChoice {
  kubeconfig?: string;
  context?: string;
}

/** One API server and the credentials for it, read again as they rotate. */
export class Connection {
  readonly origin: string;
  /** Set when the server is reached under a path, as behind Rancher. */
  readonly basePath: string;
  /** The namespace of the kubeconfig's context. */
  readonly namespace: string;
  /** From a request that did not get through, until the server says that it is ready. */
  mayBeStarting = false;
  readonly #config: KubeConfig;
  readonly #lookup: LookupFunction | undefined;
  #anonymous: Connection | undefined;
  #latest: Credentials | undefined;
  #reading: Promise<Credentials> | undefined;
  #readAt = 0;

  private constructor(config: KubeConfig, lookup?: LookupFunction) {
    const cluster = config.getCurrentCluster();
    if (!cluster) {
      const context = config.getCurrentContext();
      const cause = context ? `no cluster for the context "${context}"` : "no current context";
      throw new Failure("InvalidKubeconfig", `the kubeconfig has ${cause}: choose another context or kubeconfig`);
    }
    const url = new URL(cluster.server);
    this.origin = url.origin;
    this.basePath = url.pathname.replace(/\/$/, "");
    this.namespace = config.getContextObject(config.getCurrentContext())?.namespace || "default";
    this.#config = config;
    this.#lookup = lookup;
  }

  /** Finds the kubeconfig as kubectl does, and falls back on the pod's service account. */
  static load({ kubeconfig, context }: KubeconfigChoice = {}): Connection {
    const config = new KubeConfig();
    try {
      if (kubeconfig) config.loadFromFile(kubeconfig);
      else config.loadFromDefault();
    } catch (cause) {
      const why = kubeconfig && !existsSync(kubeconfig) ? "no such file" : messageOf(cause).split("\n")[0];
      throw new Failure("InvalidKubeconfig", `cannot read ${kubeconfig ?? "the kubeconfig"}: ${why}`, { cause });
    }
    // With nothing to load, the library invents a context for localhost:8080.
    if (config.getCurrentContext() === "loaded-context") {
      throw new Failure("NoKubeconfig", "no kubeconfig was found: set KUBECONFIG or pass --kubeconfig");
    }
    if (context) config.setCurrentContext(context);
    return new Connection(config);
  }

  /** From a kubeconfig's text. It may run programs and read files, so vet a tenant's first. */
  static parse(text: string, lookup?: LookupFunction): Connection {
    const config = new KubeConfig();
    config.loadFromString(text);
    return new Connection(config, lookup);
  }

  /** The same server with none of our credentials. A client certificate would win over any token sent beside it. */
  anonymous(): Connection {
    if (!this.#anonymous) {
      const config = new KubeConfig();
      const cluster = this.#config.getCurrentCluster();
      if (cluster) config.loadFromClusterAndUser(cluster, { name: "anonymous" });
      this.#anonymous = new Connection(config, this.#lookup);
    }
    return this.#anonymous;
  }

  credentials(): Promise<Credentials> {
    if (!this.#reading || Date.now() - this.#readAt > credentialsLifetimeMs) {
      this.#readAt = Date.now();
      this.#reading = this.#read();
      this.#reading.catch(() => this.forgetCredentials());
    }
    return this.#reading;
  }

  forgetCredentials(): void {
    this.#reading = undefined;
  }

  /** A kubeconfig with everything inline, for a child process. It holds credentials. */
  async kubeconfig(impersonate: string | undefined): Promise<JsonObject> {
    const { tls, authorization } = await this.credentials();
    const base64 = (pem: string | undefined) => pem && Buffer.from(pem).toString("base64");
    const cluster = {
      server: this.origin + this.basePath,
      "certificate-authority-data": base64(tls.ca),
      "insecure-skip-tls-verify": !tls.rejectUnauthorized,
      "tls-server-name": tls.servername,
      "proxy-url": this.#config.getCurrentCluster()?.proxyUrl,
    };
    const user = {
      token: authorization?.match(/^Bearer (.*)/)?.[1],
      "client-certificate-data": base64(tls.cert),
      "client-key-data": base64(tls.key),
      as: impersonate,
    };
    return {
      apiVersion: "v1",
      kind: "Config",
      "current-context": "holdfast",
      clusters: [{ name: "holdfast", cluster }],
      users: [{ name: "holdfast", user }],
      contexts: [{ name: "holdfast", context: { cluster: "holdfast", user: "holdfast" } }],
    };
  }

  async close(): Promise<void> {
    await Promise.all([this.#latest?.requests.destroy(), this.#latest?.watches.destroy(), this.#anonymous?.close()]);
  }

  async #read(): Promise<Credentials> {
    const options: RequestOptions & { headers?: Record<string, string> } = {};
    await this.#config.applyToHTTPSOptions(options);
    const text = (pem: unknown) => (typeof pem === "string" || Buffer.isBuffer(pem) ? pem.toString() : undefined);
    const tls: Tls = {
      ca: text(options.ca),
      cert: text(options.cert),
      key: text(options.key),
      servername: this.#config.getCurrentCluster()?.tlsServerName,
      rejectUnauthorized: options.rejectUnauthorized !== false,
    };
    const authorization = options.headers?.Authorization;
    const previous = this.#latest;
    if (previous && hashOf(previous.tls) === hashOf(tls)) return (this.#latest = { ...previous, authorization });
    void Promise.allSettled([previous?.requests.close(), previous?.watches.close()]);
    const [requests, watches] = [this.#dispatcher(tls, pooledConnections), this.#dispatcher(tls, null)];
    return (this.#latest = { authorization, tls, requests, watches });
  }

  #dispatcher(tls: Tls, connections: number | null): Dispatcher {
    const uri = this.#config.getCurrentCluster()?.proxyUrl;
    const options = { connections, keepAliveTimeout: 60_000 };
    const connect = { ...tls, lookup: this.#lookup };
    return uri ? new ProxyAgent({ ...options, uri, requestTls: tls }) : new Agent({ ...options, connect });
  }
}
