// Preloaded into the server. It notes when each durable transaction begins (B) and has committed (C), and changes nothing.
const { openSync, writeSync } = require("node:fs");
const { prototype } = require("libsql");

const notes = openSync(process.env.COMMIT_NOTES, "a");
const { exec } = prototype;
let durable = false;

prototype.exec = function (sql) {
  if (sql.startsWith("PRAGMA synchronous")) durable = sql.endsWith("FULL");
  if (durable && sql.startsWith("BEGIN")) writeSync(notes, "B");
  const result = exec.call(this, sql);
  if (durable && sql === "COMMIT") writeSync(notes, "C");
  return result;
};
