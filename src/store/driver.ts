export type Param = string | number | null;

export interface Statement {
  /** Parameters are written `$1`, `$2`. Values never enter the text, so drivers may cache by it. */
  sql: string;
  params?: Param[];
}

export interface WriteOptions {
  /** On disk before the promise resolves. Otherwise a power cut may lose the write, whole. */
  durable: boolean;
  /** Writes that name the same lock take turns, across processes. */
  lock?: string;
  /** How long to wait for other writers, where the usual few seconds do not fit. */
  timeoutMs?: number;
}

/** The words on which the two databases differ. */
export interface Dialect {
  /** The type of a text column that compares byte by byte. */
  text: string;
  /** The type of a primary key that counts upwards by itself. */
  serial: string;
  /** Ends the definition of a table that is looked up by its primary key. */
  keyed: string;
  least: string;
  greatest: string;
  /** A table with a `value` for each element of a JSON array. */
  elements(param: string): string;
  /** Follows a column, to test it against a JSON array of strings. */
  among(param: string): string;
  /** Follows a column, to test it against the rows of a query, which runs first. */
  amongRows(query: string): string;
  /** An aggregate: the text of a JSON array that holds an array of `columns` for each row. NULL or `[]` for none. */
  jsonRows(columns: string): string;
  /** The text of one field of a column that holds a JSON object. */
  jsonField(column: string, field: string): string;
  /** Deletes at most `most` rows whose indexed `age` column passes `test`, and returns a row for each. */
  deleteSome(rows: { table: string; key: string; age: string; test: string; most: number }): string;
  /** Selects the `name` of every table. */
  tables: string;
  /** Selects an `id` for each open transaction that writes to a table. Absent where writers take turns. */
  writersOf?(table: string): string;
}

export interface Driver {
  /** Which store this is, for a person to read. It never holds a password. */
  locate(): Promise<string>;
  dialect: Dialect;
  read<Row>(statement: Statement): Promise<Row[]>;
  /** A read that may pass over a whole table, and is given longer. */
  scan<Row>(statement: Statement): Promise<Row[]>;
  /** One transaction. Resolves to the rows of its last statement. */
  write<Row>(statements: Statement[], options: WriteOptions): Promise<Row[]>;
  close(): Promise<void>;
}

/** In JSON's text, half a surrogate pair. An escaped backslash is matched too, so that what follows it is not taken for one. */
const LONE_SURROGATE = /\\(?:ud[89a-f]..|\\)/g;

/**
 * Many values as one parameter, so that a statement's text is the same for any number of rows.
 * Half a surrogate pair becomes U+FFFD, as it does in a plain parameter.
 */
export const json = (values: unknown[]): string =>
  JSON.stringify(values).replace(LONE_SURROGATE, (found) => (found === "\\\\" ? found : "\ufffd"));

/** The same row with its NULL columns left out. */
export const withoutNulls = <Row>(row: object): Row =>
  Object.fromEntries(Object.entries(row).filter(([, value]) => value !== null)) as Row;

/** What to do where there is no store yet. */
export type IfAbsent = "create" | "refuse";
