import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { SetupError } from "../../domain/result.js";
import { problem } from "./problem.js";

const MAX_ZIP_BYTES = 2_000_000_000;
const MAX_JSON_BYTES = 500_000_000;
const MAX_ENTRIES = 1_000_000;
/** A top folder, a conversation's folder and a day's file. */
const MAX_DEPTH = 3;

/**
 * An export's JSON files by their `/`-separated paths. Every path comes from a listing, and nothing is unpacked to
 * disk, so no name inside the export can point outside it.
 */
export type Archive = Map<string, () => Uint8Array>;

const isLitter = (name: string): boolean => name.startsWith(".") || name === "__MACOSX";

class Budget {
  #entries = 0;
  #jsonBytes = 0;

  constructor(readonly path: string) {}

  /** Counts one entry, and the JSON in it. */
  spend(jsonBytes: number): void {
    this.#jsonBytes += jsonBytes;
    if (++this.#entries > MAX_ENTRIES) throw this.#over(`${MAX_ENTRIES.toLocaleString("en")} files`);
    if (this.#jsonBytes > MAX_JSON_BYTES) throw this.#over(`${MAX_JSON_BYTES / 1e6} MB of JSON`);
  }

  #over(limit: string): SetupError {
    return problem(this.path, `it holds more than ${limit}. Export a shorter date range`);
  }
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
  const archive: Archive = new Map();
  const budget = new Budget(root);
  const visit = (folder: string[]) => {
    const at = join(root, ...folder);
    for (const entry of onDisk(at, () => readdirSync(at, { withFileTypes: true }))) {
      if (isLitter(entry.name)) continue;
      const path = join(at, entry.name);
      if (entry.isSymbolicLink()) throw problem(path, "it is a symbolic link. Put the file or folder itself there");
      const isJson = entry.isFile() && entry.name.endsWith(".json");
      budget.spend(isJson ? onDisk(path, () => statSync(path).size) : 0);
      if (isJson) archive.set([...folder, entry.name].join("/"), () => onDisk(path, () => readFileSync(path)));
      else if (entry.isDirectory() && folder.length + 1 < MAX_DEPTH) visit([...folder, entry.name]);
    }
  };
  visit([]);
  return archive;
}

function listZip(path: string, sizeBytes: number): Archive {
  if (sizeBytes > MAX_ZIP_BYTES) throw problem(path, `it is over ${MAX_ZIP_BYTES / 1e9} GB. Unpack it first`);
  const zip = onDisk(path, () => readFileSync(path));
  const partsOf = (name: string) => name.split(/[\\/]/).filter((part) => part !== "" && part !== ".");
  const isWanted = (name: string) =>
    name.endsWith(".json") && partsOf(name).length <= MAX_DEPTH && !partsOf(name).some(isLitter);
  const budget = new Budget(path);
  try {
    // The first pass unpacks nothing, so that too large an export is refused at once.
    unzipSync(zip, {
      filter: ({ name, size, originalSize }) => {
        budget.spend(isWanted(name) ? Math.max(size, originalSize) : 0);
        return false;
      },
    });
    const files = Object.entries(unzipSync(zip, { filter: ({ name }) => isWanted(name) }));
    return new Map(files.map(([name, bytes]) => [partsOf(name).join("/"), () => bytes]));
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
