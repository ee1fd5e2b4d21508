import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { SetupError } from "../../domain/result.js";

const MAX_ZIP_BYTES = 2_000_000_000;
const MAX_JSON_BYTES = 500_000_000;
const MAX_ENTRIES = 1_000_000;
const MAX_ATTACHMENT_BYTES = 500_000_000;
/** A top folder, a conversation's folder, its attachments and a file. */
const MAX_DEPTH = 4;
/** Where slackdump keeps a file's content: `attachments/ID-name`, or `__uploads/ID/name`. */
const ATTACHMENT = /(?:^|\/)(?:attachments\/(F[A-Z0-9]+)-|__uploads\/(F[A-Z0-9]+)\/)[^/]*$/;

/** Every path comes from a listing, and nothing is unpacked to disk, so no name inside the export can point outside it. */
export interface Archive {
  /** By their `/`-separated paths. */
  json: Map<string, () => Uint8Array>;
  /** By file id. They are read only when they are downloaded. */
  attachments: Map<string, { sizeBytes: number; read(): Uint8Array | undefined }>;
}

/** Names come from the export, so none may break the line or steer a terminal. */
export const oneLine = (text: string): string => text.replace(/[\p{C}\p{Zl}\p{Zp}]/gu, "\uFFFD");

export const problem = (file: string, cause: string): SetupError =>
  new SetupError(oneLine(`Cannot load the export: ${file}: ${cause}.`));

const attachmentId = (path: string): string | undefined => ATTACHMENT.exec(path)?.slice(1).find(Boolean);
const isJson = (path: string): boolean => path.endsWith(".json") && attachmentId(path) === undefined;
const isLitter = (name: string): boolean => name.startsWith(".") || name === "__MACOSX";

/** Returns a function that counts one entry and the JSON in it, and throws once the export is over a limit. */
function entryCounter(path: string): (jsonBytes: number) => void {
  const over = (limit: string) => problem(path, `it holds more than ${limit}. Export a shorter date range`);
  const total = { entries: 0, jsonBytes: 0 };
  return (jsonBytes) => {
    total.jsonBytes += jsonBytes;
    if (++total.entries > MAX_ENTRIES) throw over(`${MAX_ENTRIES.toLocaleString("en")} files`);
    if (total.jsonBytes > MAX_JSON_BYTES) throw over(`${MAX_JSON_BYTES / 1e6} MB of JSON`);
  };
}

function onDisk<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw problem(path, code === "ENOENT" ? "there is no such file or folder" : `it cannot be read (${code})`);
  }
}

function listFolder(root: string): Archive {
  const archive: Archive = { json: new Map(), attachments: new Map() };
  const count = entryCounter(root);
  const visit = (folder: string[]) => {
    const at = join(root, ...folder);
    for (const entry of onDisk(at, () => readdirSync(at, { withFileTypes: true }))) {
      if (isLitter(entry.name)) continue;
      const path = join(at, entry.name);
      if (entry.isSymbolicLink()) throw problem(path, "it is a symbolic link. Put the file or folder itself there");
      const name = [...folder, entry.name].join("/");
      const sizeBytes = entry.isFile() ? onDisk(path, () => statSync(path).size) : undefined;
      count(isJson(name) ? (sizeBytes ?? 0) : 0);
      const read = (): Uint8Array => onDisk(path, () => readFileSync(path));
      const id = attachmentId(name);
      if (sizeBytes === undefined) {
        if (entry.isDirectory() && folder.length + 1 < MAX_DEPTH) visit([...folder, entry.name]);
      } else if (isJson(name)) archive.json.set(name, read);
      else if (id && sizeBytes <= MAX_ATTACHMENT_BYTES) archive.attachments.set(id, { sizeBytes, read });
    }
  };
  visit([]);
  return archive;
}

function listZip(path: string, sizeBytes: number): Archive {
  if (sizeBytes > MAX_ZIP_BYTES) throw problem(path, `it is over ${MAX_ZIP_BYTES / 1e9} GB. Unpack it first`);
  const zip = onDisk(path, () => readFileSync(path));
  const pathOf = (name: string): string => {
    const segments = name.split(/[\\/]/).filter((segment) => segment !== "" && segment !== ".");
    return segments.length <= MAX_DEPTH && !segments.some(isLitter) ? segments.join("/") : "";
  };
  const attachments: Archive["attachments"] = new Map();
  const count = entryCounter(path);
  try {
    // The first pass unpacks nothing, so that too large an export is refused at once.
    unzipSync(zip, {
      filter: ({ name, size, originalSize }) => {
        count(isJson(pathOf(name)) ? Math.max(size, originalSize) : 0);
        const id = attachmentId(pathOf(name));
        const read = () => unzipSync(zip, { filter: (entry) => entry.name === name })[name];
        if (id && originalSize <= MAX_ATTACHMENT_BYTES) attachments.set(id, { sizeBytes: originalSize, read });
        return false;
      },
    });
    const files = Object.entries(unzipSync(zip, { filter: ({ name }) => isJson(pathOf(name)) }));
    return { json: new Map(files.map(([name, bytes]) => [pathOf(name), () => bytes])), attachments };
  } catch (error) {
    if (error instanceof SetupError) throw error;
    throw problem(path, `it is not a folder or a readable ZIP (${(error as Error).message})`);
  }
}

export function openArchive(path: string): Archive {
  const stats = onDisk(path, () => statSync(path));
  if (stats.isDirectory()) return listFolder(path);
  if (stats.isFile()) return listZip(path, stats.size);
  throw problem(path, "it is not a folder or a ZIP");
}
