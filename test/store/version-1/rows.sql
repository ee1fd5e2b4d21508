-- A row of every kind, as schema version 1 writes it. Every later release must open this unchanged.
INSERT INTO readgate_schema (version) VALUES (1);
INSERT INTO runs VALUES
  ('run1', 'key', 'T1', 'task', 'U1', 'C1', 'linked', '["internal"]', 1, 1800000000000, 1800003600000, 1);
INSERT INTO markers VALUES ('T1', 'task', 'C1', NULL, 0, 0), ('T1', 'task', 'C2', 'channel', 1, 0);
INSERT INTO receipts (id, workspace, task, source, run, at_ms, detail) VALUES
  ('receipt1', 'T1', 'task', 'C2', 'run1', 1800000000000,
   '{"traits":{"kind":"channel","private":true,"shared":false},"kind":"thread","items":{"1700000000.000100":"ab"}}');
INSERT INTO grants (workspace, task, conversation, thread, requester) VALUES
  ('T1', 'task', 'C2', '1700000000.000100', ''), ('T1', 'task', 'C3', '', 'U1');
INSERT INTO urls VALUES ('T1', 'task', 'cd');
INSERT INTO audit
  (at_ms, workspace, run, task, requester, tool, source, destination, outcome, rule, messages, duration_ms, receipt)
  VALUES (1800000000000, 'T1', 'run1', 'task', 'U1', 'slack_thread', 'C2', 'C1', 'allowed', 'public', 1, 1.5, 'receipt1');
INSERT INTO quota VALUES ('b', 1800000000000, 7, 2);
INSERT INTO pauses VALUES ('T1', 'users.info', 1800000005000);
INSERT INTO names VALUES ('T1', 'U1', 'person', 'Zoë', 'zoë', 'guest', 1800000000000);
INSERT INTO revoked_requesters VALUES ('U1');
INSERT INTO switches VALUES ('disabled');
