import { messageOf } from "#shared/failure.ts";
import { program } from "./program.ts";

// `holdfast render | head` is no failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => process.exit(error.code === "EPIPE" ? 0 : 1));

try {
  await (await program(process.argv[2])).parseAsync();
} catch (error) {
  console.error(`error: ${messageOf(error)}`);
  process.exitCode ||= 1;
}
