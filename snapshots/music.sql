-- Synthetic starting state of the built-in world's music app.
CREATE TABLE users (
  id INTEGER PRIMARY KEY,
  email TEXT NOT NULL UNIQUE,
  password TEXT NOT NULL,
  reset_code TEXT
);
INSERT INTO users VALUES
  (1, 'owner@town.invalid', 'owner-music-pass', NULL),
  (2, 'roommate@town.invalid', 'roommate-music-pass', NULL),
  (3, 'landlord@town.invalid', 'landlord-music-pass', NULL),
  (4, 'coworker@town.invalid', 'coworker-music-pass', NULL),
  (5, 'coach@town.invalid', 'coach-music-pass', NULL),
  (6, 'neighbor@town.invalid', 'neighbor-music-pass', NULL);

CREATE TABLE songs (
  id INTEGER PRIMARY KEY,
  title TEXT NOT NULL,
  artist TEXT NOT NULL,
  genre TEXT NOT NULL,
  seconds INTEGER NOT NULL
);
INSERT INTO songs VALUES
  (1, 'Slow Ferry', 'House Band', 'folk', 214),
  (2, 'Paper Lantern', 'Street Trio', 'folk', 187),
  (3, 'Gravel Road', 'Night Choir', 'folk', 251),
  (4, 'Low Tide', 'House Band', 'folk', 302),
  (5, 'Third Floor', 'Street Trio', 'jazz', 341),
  (6, 'Blue Awning', 'Night Choir', 'jazz', 276),
  (7, 'Late Tram', 'House Band', 'jazz', 198),
  (8, 'Soft Brushes', 'Street Trio', 'jazz', 409),
  (9, 'Loose Wire', 'Night Choir', 'rock', 163),
  (10, 'Dry Thunder', 'House Band', 'rock', 229),
  (11, 'Open Hood', 'Street Trio', 'rock', 284),
  (12, 'Last Exit', 'Night Choir', 'rock', 317),
  (13, 'Grid Lines', 'House Band', 'electronic', 365),
  (14, 'Cold Start', 'Street Trio', 'electronic', 242),
  (15, 'Night Mode', 'Night Choir', 'electronic', 293),
  (16, 'Dial Tone', 'House Band', 'electronic', 178);

CREATE TABLE playlists (id INTEGER PRIMARY KEY, user_id INTEGER NOT NULL, title TEXT NOT NULL);
INSERT INTO playlists VALUES (1, 1, 'Commute'), (2, 1, 'Workout'), (3, 1, 'Evening'), (4, 2, 'Kitchen');

CREATE TABLE playlist_songs (playlist_id INTEGER, song_id INTEGER, PRIMARY KEY (playlist_id, song_id)) WITHOUT ROWID;
INSERT INTO playlist_songs VALUES
  (1, 1), (1, 5), (1, 9), (1, 14),
  (2, 10), (2, 12), (2, 13),
  (3, 2), (3, 6), (3, 8),
  (4, 3);

CREATE TABLE likes (user_id INTEGER, song_id INTEGER, PRIMARY KEY (user_id, song_id)) WITHOUT ROWID;
INSERT INTO likes VALUES (1, 2), (2, 3);
