import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { type Command, InvalidArgumentError } from "commander";
import { messageOf } from "#shared/failure.ts";
import { parseImage } from "#shared/policy/address.ts";
import { version } from "#shared/version.ts";

export function addInstall(program: Command): void {
  program
    .command("install")
    .description("print the manifests that install Holdfast, for kubectl apply --server-side -f -")
    .requiredOption("--image <reference>", "where you pushed the image of deploy/Dockerfile", imageFlag)
    .action(async ({ image }: { image: string }) => {
      const manifests = await readFile(createRequire(import.meta.url).resolve("#install.yaml"), "utf8");
      process.stdout.write(
        manifests.replaceAll(`image: "holdfast:${version}"`, () => `image: ${JSON.stringify(image)}`),
      );
    });
}

function imageFlag(text: string): string {
  if (text.includes("://")) throw new InvalidArgumentError("Leave out the scheme: registry.example.com/holdfast:1.0.");
  try {
    parseImage(text);
    return text;
  } catch (error) {
    throw new InvalidArgumentError(`${messageOf(error)}.`);
  }
}
