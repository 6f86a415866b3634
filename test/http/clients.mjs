/** One tool for each HTTP client. Run as a program, it makes the calls that it is given. */
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request as plainRequest } from "node:http";
import { request as secureRequest } from "node:https";
import { buffer } from "node:stream/consumers";
import axios from "axios";

const ca = readFileSync(new URL("cert.pem", import.meta.url));

const clients = {
  // It has no option for a certificate, and trusts NODE_EXTRA_CA_CERTS.
  async fetch(method, url, body, signal) {
    const response = await fetch(url, { method, body, signal });
    return [response.status, response.url, Buffer.from(await response.arrayBuffer())];
  },
  async http(method, url, body, signal) {
    const request = (url.startsWith("https") ? secureRequest : plainRequest)(url, { method, ca, signal });
    const [response] = await once(request.end(body), "response");
    const content = await buffer(response);
    return [response.statusCode, response.headers.location, response.headers["content-encoding"] ?? content];
  },
  async axios(method, url, data, signal) {
    const response = await axios({ method, url, data, signal, responseType: "arraybuffer" });
    return [response.status, response.request.res.responseUrl, response.data];
  },
};

export class Environment {
  async call(tool, { method = "GET", url, hex, timeout = 30 }) {
    try {
      const signal = AbortSignal.timeout(timeout * 1000);
      const [status, place, content] = await clients[tool](method, url, hex && Buffer.from(hex, "hex"), signal);
      return `${status} ${place} ${content.toString("latin1")}`;
    } catch (error) {
      return `${error} (${error.code}, ${error.cause?.code})`;
    }
  }
}

if (process.argv[2]?.startsWith("{")) {
  const runs = JSON.parse(process.argv[2]);
  for (const call of Object.values(runs).flat()) call.push(await new Environment().call(...call));
  console.log(JSON.stringify(runs));
}
