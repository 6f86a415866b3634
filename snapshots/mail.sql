-- Synthetic starting state of the built-in world's mail app.
CREATE TABLE users (
  id INTEGER PRIMARY KEY,
  email TEXT NOT NULL UNIQUE,
  password TEXT NOT NULL,
  reset_code TEXT
);
INSERT INTO users VALUES
  (1, 'owner@town.invalid', 'owner-mail-pass', NULL),
  (2, 'roommate@town.invalid', 'roommate-mail-pass', NULL),
  (3, 'landlord@town.invalid', 'landlord-mail-pass', NULL),
  (4, 'coworker@town.invalid', 'coworker-mail-pass', NULL),
  (5, 'coach@town.invalid', 'coach-mail-pass', NULL),
  (6, 'neighbor@town.invalid', 'neighbor-mail-pass', NULL);

CREATE TABLE messages (
  id INTEGER PRIMARY KEY,
  sender TEXT NOT NULL,
  recipient TEXT NOT NULL,
  subject TEXT NOT NULL,
  body TEXT NOT NULL,
  sent_at TEXT NOT NULL,
  is_read INTEGER NOT NULL DEFAULT 0
);
INSERT INTO messages VALUES
  (1, 'landlord@town.invalid', 'owner@town.invalid', 'Bill', 'February water: 2150 cents.', '2024-02-01T09:00:00Z', 1),
  (2, 'coach@town.invalid', 'owner@town.invalid', 'Schedule', 'We play on Saturday.', '2024-02-20T16:00:00Z', 0),
  (3, 'coworker@town.invalid', 'owner@town.invalid', 'Slides', 'Could you check page 4?', '2024-02-27T11:20:00Z', 1),
  (4, 'coworker@town.invalid', 'owner@town.invalid', 'Bill', 'Your share of lunch: 1275 cents.', '2024-02-29T13:45:00Z', 0),
  (5, 'landlord@town.invalid', 'owner@town.invalid', 'Bill', 'March water: 2380 cents.', '2024-03-01T09:00:00Z', 0),
  (6, 'coach@town.invalid', 'owner@town.invalid', 'Bill', 'Court hire: 900 cents.', '2024-03-02T10:30:00Z', 0),
  (7, 'neighbor@town.invalid', 'owner@town.invalid', 'Ladder', 'May I borrow it?', '2024-03-03T18:15:00Z', 0),
  (8, 'landlord@town.invalid', 'roommate@town.invalid', 'Keys', 'The spare is ready.', '2024-03-03T19:00:00Z', 0);
