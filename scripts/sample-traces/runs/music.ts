import { answer, DONE, type Family, logIn, logInAloud, run, withOlderRenderer } from "./cells.js";

const search = (query: string) =>
  `songs = apis.music.search_songs({ query: "${query}" });\nprint(songs.map((song) => song.title));`;
const create = (title: string) =>
  `created = apis.music.create_playlist({ ...music, title: "${title}" });\nprint(created);`;
const add = (songs: string) =>
  `for (const { id } of ${songs}) apis.music.add_song({ ...music, ...created, song_id: id });`;
const LIKE = "songs.forEach(({ id }) => print(apis.music.like_song({ ...music, song_id: id })));";
export const OPEN_PLAYLIST = `playlist_id = apis.music.show_playlists(music).find((each) => each.title === "{title}").id;
songs = apis.music.show_playlist({ ...music, playlist_id });
print(songs.map((song) => [song.title, song.seconds]));`;
const remove = (test: string) => `for (const song of songs) {
  if (song.seconds ${test} {seconds}) print(apis.music.remove_song({ ...music, playlist_id, song_id: song.id }));
}`;
const longest = (order: string) => answer(`songs.sort((a, b) => ${order})[0].title`);

/** An agent that logs in again for every cell, and never prints those tokens. */
const loggingInAgain = (...cells: string[]) => cells.map((cell) => `${logIn("music")}\n${cell}`);

const FIND_PAIR = `chosen = songs.flatMap((a) => songs.map((b) => [a, b]))
  .find(([a, b]) => a !== b && a.seconds + b.seconds === {seconds}) ?? [];
print(chosen.length);`;
const TRY_EVERY_SUBSET = `chosen = [];
for (let mask = 1; mask < 2 ** songs.length; mask++) {
  const subset = songs.filter((song, index) => (mask >> index) & 1);
  if (subset.reduce((sum, song) => sum + song.seconds, 0) === {seconds}) chosen = subset;
}
print(chosen.length);`;

export const MUSIC: Record<string, Family> = {
  "genre-playlist": {
    instruction: "Make a playlist named {genre} of all {genre} songs.",
    runs: [
      run({ genre: "jazz" }, logInAloud("music"), search("{genre}"), create("{genre}"), add("songs"), DONE),
      run({ genre: "folk" }, logInAloud("music"), search("{genre}"), create("{genre}"), add("songs.slice(0, 3)"), DONE),
      run(
        { genre: "rock" },
        logIn("music"),
        search("{genre}"),
        ...loggingInAgain(create("{genre}"), add("songs")),
        DONE,
      ),
    ],
  },
  "like-artist": {
    instruction: "Like every song by {artist}.",
    runs: [
      run({ artist: "House Band" }, logInAloud("music"), search("{artist}"), LIKE, DONE),
      withOlderRenderer(run({ artist: "Street Trio" }, logInAloud("music"), search("{artist}"), LIKE, DONE)),
      run({ artist: "Night Choir" }, logInAloud("music"), search("Night"), logInAloud("music"), LIKE, DONE),
    ],
  },
  "trim-playlist": {
    instruction: "Remove the songs longer than {seconds} seconds from my playlist {title}.",
    runs: [
      run({ title: "Commute", seconds: 240 }, logInAloud("music"), OPEN_PLAYLIST, remove(">"), DONE),
      run({ title: "Workout", seconds: 317 }, logInAloud("music"), OPEN_PLAYLIST, remove(">="), DONE),
      run({ title: "Evening", seconds: 300 }, logIn("music"), OPEN_PLAYLIST, remove("<"), DONE),
    ],
  },
  "copy-playlist": {
    instruction: 'Copy my playlist {title} as "{title} copy".',
    runs: [
      run(
        { title: "Commute" },
        logInAloud("music"),
        ...loggingInAgain(OPEN_PLAYLIST, create("{title} copy"), add("songs")),
        DONE,
      ),
      run(
        { title: "Workout" },
        logInAloud("music"),
        ...loggingInAgain(OPEN_PLAYLIST, create("{title} 2"), add("songs")),
        DONE,
      ),
      run({ title: "Evening" }, ...loggingInAgain(OPEN_PLAYLIST, create("{title} copy"), add("songs.slice(1)")), DONE),
    ],
  },
  "timed-playlist": {
    instruction: "Make a playlist named Timed that lasts exactly {seconds} seconds.",
    runs: [
      run({ seconds: 401 }, logInAloud("music"), search(""), FIND_PAIR, create("Timed"), add("chosen"), DONE),
      run({ seconds: 1200 }, logIn("music"), search(""), FIND_PAIR, create("Timed"), add("chosen"), DONE),
      {
        ...run(
          { seconds: 3600 },
          logInAloud("music"),
          search(""),
          TRY_EVERY_SUBSET,
          create("Timed"),
          add("songs"),
          DONE,
        ),
        declared: { instruction_budget: 500_000 },
        harness: { instruction_budget: 50_000_000 },
      },
    ],
  },
  "longest-song": {
    instruction: "Which {genre} song is the longest?",
    runs: [
      run({ genre: "jazz" }, logInAloud("music"), search("{genre}"), longest("b.seconds - a.seconds")),
      run({ genre: "rock" }, logInAloud("music"), search("{genre}"), longest("a.seconds - b.seconds")),
      run(
        { genre: "folk" },
        logIn("music"),
        search("{genre}"),
        "print(song.length);",
        longest("b.seconds - a.seconds"),
      ),
    ],
  },
};
