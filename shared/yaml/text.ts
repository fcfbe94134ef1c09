import { Failure } from "../failure.ts";

/** The text of a file, whether it was saved as UTF-8 or UTF-16, with or without a byte-order mark, and with any line ends. */
export function decodeText(bytes: Uint8Array, name: string): string {
  const encoding = encodingOf(bytes);
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    const lenient = new TextDecoder(encoding).decode(bytes);
    throw notText(name, lenient, lenient.indexOf("\uFFFD"));
  }
  if (text.includes("\0")) throw notText(name, text, text.indexOf("\0"));
  return normalizeText(text);
}

/** Unix line ends, and no byte-order mark at the start of a line, where `cat a.yaml b.yaml` leaves one. */
export function normalizeText(text: string): string {
  return text.replace(/\r\n?/g, "\n").replace(/^\uFEFF+/gm, "");
}

function encodingOf([first, second]: Uint8Array): string {
  // With no mark, the zero byte of a first ASCII character gives UTF-16 away.
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return "utf-16le";
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return "utf-16be";
  return "utf-8";
}

function notText(name: string, text: string, offset: number): Failure {
  const line = text.slice(0, offset).split("\n").length;
  return new Failure("InvalidYAML", `${name}:${line}: this is neither UTF-8 nor UTF-16 text: save the file as UTF-8`, {
    retry: false,
  });
}
