import { type Command, InvalidArgumentError } from "commander";

export interface ServerFlags {
  serverUrl?: string;
  serverTokenFile?: string;
}

export function withServerFlags(command: Command): Command {
  return command
    .option("--server-url <url>", "the server that has the kubeconfigs of registered clusters", urlFlag)
    .option("--server-token-file <file>", "a bearer token for that server");
}

function urlFlag(text: string): string {
  if (/^https?:\/\/[^\s@?#]+$/.test(text) && URL.canParse(text)) return text.replace(/\/+$/, "");
  throw new InvalidArgumentError("Write it like https://server.example.com, with no user or query.");
}
