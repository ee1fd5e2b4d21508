-- A row of every kind, as schema version 2 writes it. Every later release must open this unchanged.
INSERT INTO readgate_schema (version) VALUES (1), (2);
INSERT INTO runs VALUES
  ('run1', 'key', 'T1', 'task', 'U1', 'C1', 'linked', '["internal"]', 1, 1800000000000, 1800003600000,
   '{"priority":"background","waitSeconds":60,"channels":["C7"],"ids":true,"host":"bot"}'),
  ('run2', 'key2', 'T1', 'task', 'U2', 'direct', 'workspace', '["C9"]', 0, 1800000000000, 1800000060000, '{}');
INSERT INTO action_tokens VALUES ('run1', 'sealed', 1800003600000);
INSERT INTO markers VALUES ('T1', 'task', 'C1', NULL, 0, 0), ('T1', 'task', 'C2', 'channel', 1, 0);
INSERT INTO views VALUES ('T1', 'task', 'C2', 'U1', 1, 0, 1);
INSERT INTO receipts (id, workspace, task, source, run, at_ms, detail) VALUES
  ('receipt1', 'T1', 'task', 'C2', 'run1', 1800000000000,
   '{"traits":{"kind":"channel","private":true,"shared":false},"kind":"thread","items":{"1700000000.000100":"ab"},"extras":{"name":"cd"}}');
INSERT INTO grants (workspace, task, conversation, thread, requester) VALUES
  ('T1', 'task', 'C2', '1700000000.000100', ''), ('T1', 'task', 'C3', '', 'U1');
INSERT INTO urls VALUES ('T1', 'task', 'cd');
INSERT INTO audit
  (at_ms, workspace, run, task, requester, tool, source, destination, outcome, rule, messages, duration_ms, receipt,
   host, unknown_links, masked_secrets, facts)
  VALUES (1800000000000, 'T1', 'run1', 'task', 'U1', 'slack_thread', 'C2', 'C1', 'allowed', 'public', 1, 1.5, 'receipt1',
   'bot', 2, 3, '[1]');
INSERT INTO quota VALUES ('b', 1800000000000, 7, 2);
INSERT INTO pauses VALUES ('T1', 'users.info', 1800000005000);
INSERT INTO slack_use VALUES (1800000000000, 'T1', 'users.info', 9, 1);
INSERT INTO names VALUES ('T1', 'U1', 'person', 'Zoë', 'zoë', 'guest', 1800000000000);
INSERT INTO switches VALUES
  ('disabled', '', '', 'ana', 'Drill', 1800000000000), ('requester', 'U1', 'T1', 'ana', NULL, 1800000000000),
  ('task', 'task', '', 'ana', NULL, 1800000000000), ('run', 'run1', 'T1', 'ana', NULL, 1800000000000);
INSERT INTO rules VALUES ('T1', 1, 'ana', 'Pilot', 1800000000000,
  '{"requesters":["S1"],"deny":["#hr-*"],"confine":["C4"],"private_sources":false,"files":false,"count_guests":true,"same_audience":true,"mask_secrets":false,"trusted_links":["example.com"]}');
INSERT INTO keys VALUES ('bot', 'ef', 'host', 'ana', NULL, 1800000000000);
INSERT INTO changes (action, target, workspace, author, reason, at_ms) VALUES
  ('apply-rules', '1', 'T1', 'ana', 'Pilot', 1800000000000);
INSERT INTO probe VALUES ('4f0c1e7a-9b3d-4c2e-8a6f-1b0d5f0c1e7a', 12);
