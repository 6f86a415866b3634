-- Synthetic starting state of the built-in world's payments app.
CREATE TABLE users (
  id INTEGER PRIMARY KEY,
  email TEXT NOT NULL UNIQUE,
  password TEXT NOT NULL,
  reset_code TEXT,
  cents INTEGER NOT NULL
);
INSERT INTO users VALUES
  (1, 'owner@town.invalid', 'owner-payments-pass', NULL, 50000),
  (2, 'roommate@town.invalid', 'roommate-payments-pass', NULL, 18000),
  (3, 'landlord@town.invalid', 'landlord-payments-pass', NULL, 240000),
  (4, 'coworker@town.invalid', 'coworker-payments-pass', NULL, 31000),
  (5, 'coach@town.invalid', 'coach-payments-pass', NULL, 12500),
  (6, 'neighbor@town.invalid', 'neighbor-payments-pass', NULL, 9000);

CREATE TABLE transfers (
  id INTEGER PRIMARY KEY,
  payer TEXT NOT NULL,
  payee TEXT NOT NULL,
  cents INTEGER NOT NULL,
  note TEXT NOT NULL,
  paid_at TEXT NOT NULL
);
INSERT INTO transfers VALUES
  (1, 'owner@town.invalid', 'landlord@town.invalid', 2150, 'water', '2024-02-02T08:00:00Z'),
  (2, 'owner@town.invalid', 'roommate@town.invalid', 3400, 'groceries', '2024-02-10T19:30:00Z'),
  (3, 'roommate@town.invalid', 'owner@town.invalid', 1200, 'cinema', '2024-02-17T22:10:00Z'),
  (4, 'owner@town.invalid', 'roommate@town.invalid', 850, 'soap', '2024-02-24T11:00:00Z'),
  (5, 'owner@town.invalid', 'coach@town.invalid', 900, 'court', '2024-02-25T12:00:00Z');

CREATE TABLE requests (
  id INTEGER PRIMARY KEY,
  payer TEXT NOT NULL,
  payee TEXT NOT NULL,
  cents INTEGER NOT NULL,
  note TEXT NOT NULL,
  is_paid INTEGER NOT NULL DEFAULT 0
);
INSERT INTO requests VALUES
  (1, 'owner@town.invalid', 'roommate@town.invalid', 1500, 'internet', 0),
  (2, 'owner@town.invalid', 'roommate@town.invalid', 620, 'light bulbs', 0),
  (3, 'owner@town.invalid', 'neighbor@town.invalid', 400, 'postage', 0),
  (4, 'owner@town.invalid', 'coworker@town.invalid', 1000, 'leaving gift', 0);
