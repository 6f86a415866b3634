function hexId(length) {
  const bytes = crypto.getRandomValues(new Uint8Array(length));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

function shuffled(items) {
  const copy = [...items];
  for (let i = copy.length - 1; i > 0; i--) {
    const j = Math.floor(Math.random() * (i + 1));
    [copy[i], copy[j]] = [copy[j], copy[i]];
  }
  return copy;
}

export class Environment {
  lists = {};

  call(tool, args) {
    if (tool === "create") {
      const id = `pl-${hexId(6)}`;
      this.lists[id] = args.songs;
      return `Playlist ${id} has ${args.songs.length} songs`;
    }
    const songs = this.lists[args.id];
    if (tool === "shuffle") return shuffled(songs);
    return `Now playing: ${songs[Math.floor(Math.random() * songs.length)]}`;
  }
}
