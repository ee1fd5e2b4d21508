// Unpacks gzip, tar and zip files in memory. An entry's name is only ever shown, and never used as a path.
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { createTarDecoder } from "modern-tar";
import yauzl from "yauzl";
import { ARCHIVE_LIMITS, type Extracted, ReadError } from "./job.js";
import { archiveKind, checkText } from "./text.js";

const { entries: MAX_ENTRIES, layers: MAX_LAYERS } = ARCHIVE_LIMITS;
/** A tar spends up to this much on each entry's headers and padding. */
const TAR_BYTES_PER_ENTRY = 2048;
const MAX_NAME_LENGTH = 1000;

/** macOS adds one of these for each file that it packs. */
const APPLE_METADATA = /(^|\/)(__MACOSX\/|\._)/;

/** `unread` says why an entry's content is missing. */
type Entry = { name: string; size: number } & ({ bytes: Uint8Array } | { unread: string });

class Unpacker {
  readonly listing: string[] = [];
  readonly files: { name: string; text: Uint8Array }[] = [];
  readonly omitted = new Set<string>();
  #entries = 0;
  #leftBytes: number;

  constructor(maxBytes: number) {
    this.#leftBytes = maxBytes;
  }

  /** `name` is empty for the upload itself. */
  async add(name: string, bytes: Uint8Array, layer: number): Promise<void> {
    const kind = archiveKind(bytes);
    if (!kind || /\.(docx|xlsx|xlsm|pptx|jar)$/i.test(name)) return this.#addFile(name, bytes);
    if (layer === MAX_LAYERS) return this.#list(name, bytes.length, `packed more than ${MAX_LAYERS} layers deep`);
    try {
      if (kind === "gzip") return await this.add(name, this.#gunzip(bytes), layer + 1);
      for await (const entry of kind === "zip" ? this.#zipEntries(bytes) : this.#tarEntries(bytes)) {
        if (APPLE_METADATA.test(entry.name)) continue;
        const path = [name, entry.name.replace(/^\.\//, "")].filter(Boolean).join("/");
        if (path.length > MAX_NAME_LENGTH) throw new Error("An entry's name is too long.");
        if ("unread" in entry) this.#list(path, entry.size, entry.unread);
        else await this.add(path || "(no name)", entry.bytes, layer + 1);
      }
    } catch (error) {
      // One damaged archive inside another does not cost the rest.
      if (error instanceof ReadError || name === "") throw error;
      this.#list(name, bytes.length, "damaged");
    }
  }

  #addFile(name: string, bytes: Uint8Array): void {
    this.#requireRoom(bytes.length);
    this.#leftBytes -= bytes.length;
    const checked = checkText(bytes);
    if (!checked.ok) this.#list(name, bytes.length, "not text");
    else {
      if (checked.value.omitted) this.omitted.add(checked.value.omitted);
      this.files.push({ name, text: bytes });
      this.#list(name, bytes.length);
    }
  }

  #list(name: string, size: number, unread?: string): void {
    this.listing.push(`${name || "(the only file)"} (${size} bytes${unread ? `, not read: ${unread}` : ""})`);
    if (unread) this.omitted.add("Some of its files were not read. The list at its start says which, and why.");
  }

  #requireRoom(bytes: number): void {
    if (bytes > this.#leftBytes) throw new ReadError("unpacked_size");
  }

  #count(): void {
    if (++this.#entries > MAX_ENTRIES) throw new ReadError("entries");
  }

  #gunzip(bytes: Uint8Array): Uint8Array {
    try {
      return gunzipSync(bytes, { maxOutputLength: this.#leftBytes + MAX_ENTRIES * TAR_BYTES_PER_ENTRY });
    } catch (error) {
      throw error instanceof RangeError ? new ReadError("unpacked_size") : error;
    }
  }

  async *#tarEntries(bytes: Uint8Array): AsyncGenerator<Entry> {
    const packed = new Blob([new Uint8Array(bytes)]).stream();
    for await (const { header, body } of packed.pipeThrough(createTarDecoder({ strict: true }))) {
      this.#count();
      const { name, size, type = "file" } = header;
      const content = await buffer(body);
      if (type === "file") yield { name, size, bytes: content };
      else if (type !== "directory") yield { name, size, unread: "a link or a special file" };
    }
  }

  /** yauzl fails an entry that unpacks to more than the size that it states. */
  async *#zipEntries(bytes: Uint8Array): AsyncGenerator<Entry> {
    // Left to decode the names, yauzl would refuse a whole archive for one that starts with a slash.
    const zip = await yauzl.fromBufferPromise(Buffer.from(bytes), { decodeStrings: false });
    for await (const entry of zip.eachEntry()) {
      this.#count();
      const { fileNameRaw, generalPurposeBitFlag: flags, extraFields, uncompressedSize: size } = entry;
      const name = yauzl.getFileNameLowLevel(flags, fileNameRaw, extraFields, false);
      if (name.endsWith("/")) continue;
      if (entry.isEncrypted()) yield { name, size, unread: "needs a password" };
      else if (!entry.canDecodeFileData()) yield { name, size, unread: "an unusual compression method" };
      else {
        this.#requireRoom(size);
        yield { name, size, bytes: await buffer(await zip.openReadStreamPromise(entry)) };
      }
    }
  }
}

/** An archive's text is its list of files. A lone compressed file, such as `app.log.gz`, is read as itself. */
export async function readArchive(bytes: Uint8Array, maxTextBytes: number): Promise<Extracted<Uint8Array>> {
  const unpacker = new Unpacker(maxTextBytes);
  await unpacker.add("", bytes, 0);
  const { listing, files } = unpacker;
  const omitted = [...unpacker.omitted];
  if (listing.length > 0 && listing.every((line) => line.endsWith("needs a password)")))
    throw new ReadError("password");
  const [first] = files;
  return first?.name === "" ? { text: first.text, omitted } : { text: Buffer.from(listing.join("\n")), files, omitted };
}
