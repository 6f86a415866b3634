-- Synthetic starting state of the built-in world's phone app.
CREATE TABLE users (
  id INTEGER PRIMARY KEY,
  email TEXT NOT NULL UNIQUE,
  password TEXT NOT NULL,
  reset_code TEXT,
  number TEXT NOT NULL
);
INSERT INTO users VALUES
  (1, 'owner@town.invalid', 'owner-phone-pass', NULL, '555-0101'),
  (2, 'roommate@town.invalid', 'roommate-phone-pass', NULL, '555-0102'),
  (3, 'landlord@town.invalid', 'landlord-phone-pass', NULL, '555-0103'),
  (4, 'coworker@town.invalid', 'coworker-phone-pass', NULL, '555-0104'),
  (5, 'coach@town.invalid', 'coach-phone-pass', NULL, '555-0105'),
  (6, 'neighbor@town.invalid', 'neighbor-phone-pass', NULL, '555-0106');

CREATE TABLE contacts (id INTEGER PRIMARY KEY, user_id INTEGER NOT NULL, name TEXT NOT NULL, number TEXT NOT NULL);
INSERT INTO contacts VALUES
  (1, 1, 'roommate', '555-0102'),
  (2, 1, 'landlord', '555-0103'),
  (3, 1, 'coworker', '555-0104'),
  (4, 1, 'coach', '555-0105'),
  (5, 1, 'neighbor', '555-0106'),
  (6, 1, 'old coach', '555-0150'),
  (7, 2, 'owner', '555-0101');

CREATE TABLE texts (
  id INTEGER PRIMARY KEY,
  sender TEXT NOT NULL,
  recipient TEXT NOT NULL,
  body TEXT NOT NULL,
  sent_at TEXT NOT NULL
);
CREATE VIRTUAL TABLE texts_search USING fts5 (body, content = texts, content_rowid = id);
CREATE TRIGGER index_text AFTER INSERT ON texts BEGIN
  INSERT INTO texts_search (rowid, body) VALUES (new.id, new.body);
END;
INSERT INTO texts VALUES
  (1, '555-0102', '555-0101', 'Dinner is on me tonight', '2024-02-26T17:10:00Z'),
  (2, '555-0101', '555-0102', 'Then the next dinner is mine', '2024-02-26T17:12:00Z'),
  (3, '555-0105', '555-0101', 'Practice moves to the indoor court', '2024-02-28T08:30:00Z'),
  (4, '555-0106', '555-0101', 'Your parcel is with me', '2024-03-01T12:05:00Z'),
  (5, '555-0104', '555-0101', 'Team dinner after practice?', '2024-03-02T15:40:00Z'),
  (6, '555-0103', '555-0102', 'The parcel room has a new lock', '2024-03-03T10:00:00Z');

CREATE TABLE alarms (id INTEGER PRIMARY KEY, user_id INTEGER NOT NULL, label TEXT NOT NULL, time TEXT NOT NULL);
INSERT INTO alarms VALUES
  (1, 1, 'wake up', '07:00'),
  (2, 1, 'practice', '18:00'),
  (3, 1, 'water plants', '20:30'),
  (4, 2, 'wake up', '08:15');
