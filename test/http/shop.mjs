/** An environment that uses its API at every moment at which one can. */
import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:http2";

const API = "THE_API";
const get = async (path, options) => (await fetch(API + path, options)).json();
const atImport = await get("/catalog");

const tools = {
  started: async (shop) => [atImport.route, (await shop.session).route],
  async pay() {
    await get("/payments", { method: "POST", body: new URLSearchParams({ amount: "5" }) });
    return "ok";
  },
  notify() {
    void get("/notices", { method: "POST", body: "sent" }).catch(() => {});
    return "ok";
  },
  async upload() {
    const body = new FormData();
    body.set("scan", new Blob([new Uint8Array([255, 0, 254])]), "scan.bin");
    return (await get("/scans", { method: "POST", body })).route;
  },
  async together() {
    const replies = await Promise.all(["/a", "/b", "/c"].map((path) => get(path, { method: "POST" })));
    return replies.map(({ route }) => route);
  },
  async firstEvents() {
    let text = "";
    for await (const piece of (await fetch(`${API}/stream/endless`)).body) {
      text += Buffer.from(piece);
      if (text.includes("3")) return text;
    }
  },
  async ownServer() {
    const server = createServer((_, reply) => reply.end("mine")).listen(0, "127.0.0.1");
    await once(server, "listening");
    return (await fetch(`http://127.0.0.1:${server.address().port}`)).text();
  },
  async grpc() {
    const session = connect(API).on("error", () => {});
    await new Promise((done) => session.request().on("error", done).on("close", done).end());
    return "ok";
  },
};

export class Environment {
  constructor() {
    this.session = get("/session");
  }

  call(tool) {
    return tools[tool](this);
  }

  async verdict() {
    return { success: (await get("/paid")).route === "paid" };
  }
}
