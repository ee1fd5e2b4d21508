import { realpathSync, statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import Database from "libsql";
import { SetupError } from "../domain/result.js";

/** Which store a file holds, and how many writes it has taken. */
interface Stamp {
  store: string;
  writes: number;
}

/** Errors that mean that the file holds no store, as opposed to one that could not be opened just now. */
const NO_STORE = /no such table|not a database|malformed/;

/**
 * Reads the main file alone, without its log. It goes through SQLite because closing a descriptor of our own would drop
 * this process's locks on the file. `writable_schema` lets it read a file that a checkpoint is still extending.
 */
function stampOnDisk(file: string): Stamp | undefined {
  const db = new Database(":memory:");
  try {
    db.exec("PRAGMA writable_schema = ON");
    db.prepare("ATTACH ? AS main_file").run([`${pathToFileURL(file)}?immutable=1`]);
    try {
      return db.prepare("SELECT store, writes FROM main_file.probe").all()[0] as Stamp | undefined;
    } finally {
      db.exec("DETACH main_file");
    }
  } catch (cause) {
    if (NO_STORE.test(String(cause))) return undefined;
    throw cause;
  } finally {
    db.close();
  }
}

/**
 * Notices a store that is deleted, moved, copied over or restored while it is open. SQLite itself would go on writing,
 * to a file that no other process sees or on top of pages that are no longer its own.
 */
export class FileGuard {
  private readonly paths: string[];
  private readonly inodes: string;
  private modified = "";
  private onDisk: Stamp | undefined;
  private writes = 0;
  private replaced = false;

  constructor(private readonly file: string) {
    // SQLite keeps its side files beside the target of a symbolic link.
    const real = realpathSync(file);
    this.paths = [file, `${real}-wal`, `${real}-shm`];
    this.inodes = this.look().inodes;
    this.assertSameFile();
  }

  assertSameFile(): void {
    const { inodes, modified } = this.look();
    this.assert(inodes === this.inodes);
    if (modified === this.modified) return;
    // Only a checkpoint may change the main file, and that never takes it back in time.
    const [before, now] = [this.onDisk, stampOnDisk(this.file)];
    this.assert(!before || (now?.store === before.store && now.writes >= before.writes));
    [this.onDisk, this.modified] = [now, modified];
  }

  /**
   * Takes the store's count of writes after each durable commit. A file that was deleted during the commit has recorded
   * nothing, and a restore through SQLite shows only as a fall in the count.
   */
  assertRecorded(writes: number): void {
    this.assertSameFile();
    this.assert(writes > this.writes);
    this.writes = writes;
  }

  private look(): { inodes: string; modified: string } {
    const stats = this.paths.map((path) => statSync(path, { throwIfNoEntry: false, bigint: true }));
    return { inodes: stats.map((stat) => stat?.ino).join(), modified: `${stats[0]?.ctimeNs} ${stats[0]?.size}` };
  }

  private assert(isSame: boolean): void {
    this.replaced ||= !isSame;
    if (!this.replaced) return;
    throw new SetupError(
      `The store ${JSON.stringify(this.file)} was deleted or replaced while in use, so nothing can be recorded. Restart readgate.`,
    );
  }
}
