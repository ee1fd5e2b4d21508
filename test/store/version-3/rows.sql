-- A row of every kind, as schema version 3 writes it. Every later release must open this unchanged.
INSERT INTO readgate_schema (version) VALUES
  (1),
  (2),
  (3);
INSERT INTO runs (id, key_hash, workspace, task, requester, origin, scope, destinations, origin_is_source, opened_at_ms, expires_at_ms, options) VALUES
  ('run1', 'key', 'T1', 'task', 'U1', 'C1', 'linked', '["internal"]', 1, 1800000000000, 1800003600000, '{"priority":"background","waitSeconds":60,"channels":["C7"],"ids":true,"host":"bot"}'),
  ('run2', 'key2', 'T1', 'task', 'U2', 'direct', 'workspace', '["C9"]', 0, 1800000000000, 1800000060000, '{}'),
  ('turn1', 'key3', 'T1', 'first', 'U2', 'C5', 'linked', '[]', 1, 1800000000000, 1800003600000, '{"turn":{"private":false}}'),
  ('turn2', 'key4', 'T1', 'second', 'U2', 'C5', 'linked', '[]', 1, 1800000000000, 1800003600000, '{"turn":{"continues":"first","private":true}}'),
  ('signed', 'key5', 'T1', 'signed', 'U2', 'direct', 'workspace', '[]', 1, 1800000000000, 1800003600000, '{"host":"Claude (claude.ai)","signIn":{"private":true}}');
INSERT INTO receipts (id, workspace, task, source, run, at_ms, detail) VALUES
  ('receipt1', 'T1', 'task', 'C2', 'run1', 1800000000000, '{"traits":{"kind":"channel","private":true,"shared":false},"kind":"thread","items":{"1700000000.000100":"ab"},"extras":{"name":"cd"}}'),
  ('receipt2', 'T1', 'first', 'C5', 'turn1', 1800000000000, '{"traits":{"kind":"channel","private":false,"shared":true,"sharedWith":["T8","T9 invited"]},"requester":"U2","kind":"history","items":{"1700000000.000200":"ab"},"extras":{"reaction 0123456789abcdef":"2 U1 U2"}}');
INSERT INTO grants (workspace, task, conversation, thread, requester) VALUES
  ('T1', 'task', 'C2', '1700000000.000100', ''),
  ('T1', 'task', 'C3', '', 'U1');
INSERT INTO urls (workspace, task, hash) VALUES
  ('T1', 'task', 'cd');
INSERT INTO audit (at_ms, workspace, run, task, requester, tool, source, destination, outcome, rule, messages, duration_ms, receipt, host, unknown_links, masked_secrets, facts) VALUES
  (1800000000000, 'T1', 'run1', 'task', 'U1', 'slack_thread', 'C2', 'C1', 'allowed', 'public', 1, 1.5, 'receipt1', 'bot', 2, 3, '[1]');
INSERT INTO quota (bucket, at_ms, total, units) VALUES
  ('b', 1800000000000, 7, 2);
INSERT INTO pauses (workspace, method, until_ms) VALUES
  ('T1', 'users.info', 1800000005000);
INSERT INTO names (workspace, id, kind, name, folded, label, seen_at_ms) VALUES
  ('T1', 'U1', 'person', 'Zoë', 'zoë', 'guest', 1800000000000);
INSERT INTO action_tokens (run, sealed, expires_at_ms) VALUES
  ('run1', 'sealed', 1800003600000);
INSERT INTO rules (workspace, version, author, reason, at_ms, document) VALUES
  ('T1', 1, 'ana', 'Pilot', 1800000000000, '{"requesters":["S1"],"deny":["#hr-*"],"confine":["C4"],"private_sources":false,"files":false,"count_guests":true,"same_audience":true,"mask_secrets":false,"trusted_links":["example.com"]}'),
  ('T2', 1, 'ana', NULL, 1800000000000, '{"requesters":[],"deny":["#hr"],"confine":[],"private_sources":true,"files":true,"count_guests":true,"same_audience":false,"sharing":false,"mask_secrets":true,"trusted_links":[]}');
INSERT INTO keys (name, key_hash, role, author, reason, at_ms) VALUES
  ('bot', 'ef', 'host', 'ana', NULL, 1800000000000);
INSERT INTO changes (action, target, workspace, author, reason, at_ms) VALUES
  ('apply-rules', '1', 'T1', 'ana', 'Pilot', 1800000000000),
  ('apply-rules', '1', 'T2', 'ana', NULL, 1800000000000);
INSERT INTO slack_use (at_ms, workspace, method, calls, limited) VALUES
  (1800000000000, 'T1', 'users.info', 9, 1);
INSERT INTO probe (store, writes) VALUES
  ('4f0c1e7a-9b3d-4c2e-8a6f-1b0d5f0c1e7a', 23);
INSERT INTO switches (kind, target, workspace, author, reason, at_ms) VALUES
  ('disabled', '', '', 'ana', 'Drill', 1800000000000),
  ('requester', 'U1', 'T1', 'ana', NULL, 1800000000000),
  ('run', 'run1', 'T1', 'ana', NULL, 1800000000000),
  ('task', 'task', '', 'ana', NULL, 1800000000000);
INSERT INTO markers (workspace, task, source, requester, seen_as, up_to, source_kind, private, shared, shared_with) VALUES
  ('T1', 'first', 'C5', 'U2', 'origin', '', 'channel', 0, 1, 'T8,T9 invited'),
  ('T1', 'second', 'C5', 'U3', 'rechecked', 'receipt2', 'channel', 0, 1, 'T8,T9 invited'),
  ('T1', 'task', 'C1', '', 'origin', '', '', 0, 0, ''),
  ('T1', 'task', 'C2', 'U1', 'quoted', '', 'channel', 1, 0, '');
INSERT INTO tasks (task, workspace, continues, known) VALUES
  ('first', 'T1', NULL, 1),
  ('second', 'T1', 'first', 1),
  ('signed', 'T1', NULL, 1),
  ('task', 'T1', NULL, 1);
INSERT INTO turn_tokens (hash, value, expires_at_ms) VALUES
  ('memory', '"first"', NULL),
  ('share', '{"private":false,"guests":["U9"],"named":["U1"]}', 1800003600000);
INSERT INTO sign_ins (id, workspace, person, client, hostname, private, sealed, secret_id, signed_in_at_ms, used_at_ms, expires_at_ms) VALUES
  ('signed', 'T1', 'U2', 'Claude', 'claude.ai', 1, 'sealed key', 'fa8fbc1732901517', 1800000000000, 1800000000000, 1800003600000);
INSERT INTO sign_in_records (key_hash, sealed, sign_in, expires_at_ms, consumed_at_ms) VALUES
  ('record', 'sealed record', 'signed', 1800003600000, NULL);
INSERT INTO search_grants (person, workspace, sealed, secret_id, granted_at_ms) VALUES
  ('U2', 'T1', 'vy5VnPCCeTmqZh1YYlFapKVVasGCSJwzZixe8B602XFw8oOkpRMvlskMieY', 'fa8fbc1732901517', 1800000000000);
INSERT INTO accounts (workspace, id, guest, seen_at_ms) VALUES
  ('T1', 'U2', 0, 1800000000000),
  ('T1', 'U9', 1, 1800000000000);
INSERT INTO account_listings (workspace, started_at_ms, next_cursor, listed, total, held_until_ms) VALUES
  ('T1', 1800000000000, 'next', 2, 5, 1800000060000);
INSERT INTO covered_channels (workspace, entry, conversation) VALUES
  ('T2', '#hr', 'C6');
