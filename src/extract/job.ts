export type DocumentFormat = "pdf" | "docx" | "xlsx" | "pptx";

/** What the server sends to a worker. */
export interface Job {
  format: DocumentFormat;
  bytes: Uint8Array;
  maxTextBytes: number;
}

/** `omitted` holds sentences of ours on what the text lacks. */
export interface Extracted {
  text: string;
  omitted: string[];
}

/** A worker names a problem and never quotes a parser's error, which can hold the file's content. */
export type Reply = Extracted | { problem: "broken" | "password" };
