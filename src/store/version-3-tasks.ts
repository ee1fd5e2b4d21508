import type { Dialect } from "./driver.js";

/**
 * Version 2 kept one marker for each source, and a table of `views` that said how it had been seen. Each view becomes
 * a marker of its own. The old marker is kept too where no view is as strict, so the strictest traits stay the same.
 */
export function markersFromViews({ text, keyed }: Dialect): string[] {
  const key = "workspace, task, source, requester, seen_as, up_to, source_kind, private, shared, shared_with";
  const sameSource = "v.workspace = m.workspace AND v.task = m.task AND v.source = m.source";
  return [
    // This comes first, so that on PostgreSQL an older server's last writes have ended before they are copied.
    "ALTER TABLE markers RENAME TO markers_of_version_2",
    `CREATE TABLE markers (
      workspace ${text} NOT NULL, task ${text} NOT NULL, source ${text} NOT NULL, requester ${text} NOT NULL,
      seen_as ${text} NOT NULL, up_to ${text} NOT NULL, source_kind ${text} NOT NULL,
      private INTEGER NOT NULL, shared INTEGER NOT NULL, shared_with ${text} NOT NULL,
      CONSTRAINT markers_key PRIMARY KEY (${key})
    )${keyed}`,
    `INSERT INTO markers (${key})
      SELECT v.workspace, v.task, v.source, v.requester, CASE WHEN v.checkable <> 0 THEN 'quoted' ELSE 'unquoted' END,
        '', COALESCE(m.source_kind, 'channel'), v.private, v.shared, ''
      FROM views v JOIN markers_of_version_2 m ON ${sameSource}`,
    `INSERT INTO markers (${key})
      SELECT m.workspace, m.task, m.source, '', CASE WHEN m.source_kind IS NULL THEN 'origin' ELSE 'unquoted' END,
        '', COALESCE(m.source_kind, ''), m.private, m.shared, ''
      FROM markers_of_version_2 m
      WHERE NOT EXISTS (SELECT 1 FROM views v WHERE ${sameSource} AND v.private >= m.private)
        OR NOT EXISTS (SELECT 1 FROM views v WHERE ${sameSource} AND v.shared >= m.shared)
      ON CONFLICT DO NOTHING`,
    "DROP TABLE views",
    "DROP TABLE markers_of_version_2",
  ];
}

/**
 * A task that has read in one workspace belongs to that one. One that has read in several belongs to none, since its
 * memory may hold them all. Any other goes to the workspace of its first run.
 */
export const tasksAndTurns = ({ text, keyed }: Dialect): string[] => [
  `CREATE TABLE tasks (task ${text} PRIMARY KEY, workspace ${text} NOT NULL, continues ${text}, known INTEGER NOT NULL)${keyed}`,
  `INSERT INTO tasks (task, workspace, known)
    SELECT task, CASE WHEN MIN(workspace) = MAX(workspace) THEN MIN(workspace) ELSE '' END, 1 FROM markers GROUP BY task`,
  `INSERT INTO tasks (task, workspace, known) SELECT task, workspace, 1 FROM runs WHERE true ORDER BY opened_at_ms
    ON CONFLICT DO NOTHING`,
  `CREATE TABLE turn_tokens (hash ${text} PRIMARY KEY, value ${text} NOT NULL, expires_at_ms BIGINT)${keyed}`,
  "CREATE INDEX turn_tokens_by_expiry ON turn_tokens (expires_at_ms) WHERE expires_at_ms IS NOT NULL",
];
