import type { Store } from "../store.js";
import { accounts, byMail } from "./accounts.js";
import { ApiError, type App, api, found, type User, userApi } from "./api.js";

function requirePlaylist(store: Store, user: User, id: number): void {
  found(store.first("SELECT id FROM playlists WHERE id = ? AND user_id = ?", id, user.id), "playlist");
}

function requireSong(store: Store, id: number): void {
  found(store.first("SELECT id FROM songs WHERE id = ?", id), "song");
}

const ENTRY = { playlist_id: "integer", song_id: "integer" } as const;

export const music: App = {
  ...accounts(byMail),

  search_songs: api({ query: "text?" }, ({ query = "" }, { store }) =>
    store.all("SELECT * FROM songs WHERE instr(concat_ws(' ', title, artist, genre), ?) ORDER BY id", query),
  ),

  like_song: userApi({ song_id: "integer" }, ({ song_id }, { store, user }) => {
    requireSong(store, song_id);
    const added = store.run("INSERT OR IGNORE INTO likes VALUES (?, ?)", user.id, song_id);
    if (!added) throw new ApiError(409, "You already like this song.");
    return { message: "The song was liked." };
  }),

  show_playlists: userApi({}, (_, { store, user }) =>
    store.all("SELECT id, title FROM playlists WHERE user_id = ? ORDER BY id", user.id),
  ),

  show_playlist: userApi({ playlist_id: "integer" }, ({ playlist_id }, { store, user }) => {
    requirePlaylist(store, user, playlist_id);
    const sql = "SELECT songs.* FROM playlist_songs JOIN songs ON id = song_id WHERE playlist_id = ? ORDER BY id";
    return store.all(sql, playlist_id);
  }),

  create_playlist: userApi({ title: "text" }, ({ title }, { store, user }) => ({
    playlist_id: store.insert("playlists", { user_id: user.id, title }),
  })),

  add_song: userApi(ENTRY, ({ playlist_id, song_id }, { store, user }) => {
    requirePlaylist(store, user, playlist_id);
    requireSong(store, song_id);
    store.run("INSERT OR IGNORE INTO playlist_songs VALUES (?, ?)", playlist_id, song_id);
    return { message: "The song was added." };
  }),

  remove_song: userApi(ENTRY, ({ playlist_id, song_id }, { store, user }) => {
    requirePlaylist(store, user, playlist_id);
    found(store.run("DELETE FROM playlist_songs WHERE playlist_id = ? AND song_id = ?", playlist_id, song_id), "song");
    return { message: "The song was removed." };
  }),
};
