-- Synthetic starting state of the built-in world's supervisor app.
CREATE TABLE profile (email TEXT NOT NULL, number TEXT NOT NULL);
INSERT INTO profile VALUES ('owner@town.invalid', '555-0101');

CREATE TABLE passwords (app TEXT PRIMARY KEY, password TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO passwords VALUES
  ('mail', 'owner-mail-pass'),
  ('music', 'owner-music-pass'),
  ('payments', 'owner-payments-pass'),
  ('phone', 'owner-phone-pass');

CREATE TABLE completions (answer TEXT, completed_at TEXT NOT NULL);
