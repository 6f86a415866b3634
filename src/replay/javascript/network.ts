/** Diverts this thread's TCP connections to the runner's gateway, below every HTTP client. Only under --http. */
import net from "node:net";
import { constants } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import tls from "node:tls";
import type { Failure } from "../../core/http/exchange.js";
import type { Trust } from "../http/outlet.js";
import { intercept, Module } from "./builtins.js";

type Options = tls.ConnectionOptions;
type Answer = { failure?: Failure; own?: true; socket?: string };

const { connect } = net.Socket.prototype;
const connectTo = (socket: net.Socket, ...args: unknown[]) => Reflect.apply(connect, socket, args) as net.Socket;

/** The options and the callback, from any of the ways in which `connect` can be called. */
function argumentsOf(given: unknown[]): { options: Options; callback?: () => void } {
  const args: unknown[] = Array.isArray(given[0]) ? given[0] : given;
  const [first, second] = args;
  const isPath = typeof first === "string" && Number.isNaN(Number(first));
  const positional = isPath ? { path: first } : { port: first, host: typeof second === "string" ? second : undefined };
  return {
    options: Object.assign(
      typeof first === "object" ? {} : positional,
      ...args.filter((each) => typeof each === "object"),
    ),
    callback: args.find((each) => typeof each === "function") as (() => void) | undefined,
  };
}

/** Node itself refuses a port that is not valid. */
const isTcp = ({ path, port }: Options) => !path && Number.isInteger(Number(port)) && Number(port) >>> 16 === 0;

function trustOf({ servername, rejectUnauthorized, checkServerIdentity, ca, cert, key, passphrase }: Options): Trust {
  const texts = (pems: unknown) => [pems ?? []].flat().map(String);
  return {
    servername: servername || undefined,
    verify: rejectUnauthorized ?? process.env.NODE_TLS_REJECT_UNAUTHORIZED !== "0",
    checkName: !checkServerIdentity || checkServerIdentity === tls.checkServerIdentity,
    usual: !ca,
    ca: texts(ca),
    cert: texts(cert).join("\n") || undefined,
    key: texts(key)[0],
    passphrase,
  };
}

function errorOf({ stage, code, message }: Failure, host: string, port: number): Error {
  const errno = -(Reflect.get(constants.errno, code) ?? 1);
  const place =
    stage === "lookup"
      ? { syscall: "getaddrinfo", hostname: host }
      : { errno, syscall: "connect", address: host, port };
  return Object.assign(new Error(message), { code }, stage !== "tls" && place);
}

function divert(folder: string, socket: net.Socket, options: Options, trust?: Trust): net.Socket {
  const [host, port] = [options.host || "localhost", Number(options.port)];
  // While it is connecting, a socket holds back what is written to it.
  Object.assign(socket, { connecting: true });
  const link = connectTo(new net.Socket(), join(folder, "ask"));
  link.write(`${JSON.stringify({ op: "connect", host, port, tls: trust })}\n`);
  text(link)
    .then((line) => {
      const { failure, own, socket: name = "" } = JSON.parse(line) as Answer;
      if (failure) throw errorOf(failure, host, port);
      if (!socket.destroyed) connectTo(socket, own ? options : join(folder, name));
    })
    .catch((error) => socket.destroy(error));
  return socket;
}

/** What clients ask of a TLS socket. With no protocol agreed, one that could speak HTTP/2 speaks HTTP/1.1. */
const SEEMING_SECURE = {
  encrypted: true,
  authorized: true,
  alpnProtocol: false,
  getPeerCertificate: () => ({}),
  getProtocol: () => "TLSv1.3",
  getCipher: () => ({}),
  getSession: () => undefined,
  isSessionReused: () => false,
};

export function divertConnections(folder: string): void {
  intercept(net.Socket.prototype, "connect", (proceed, args, receiver) => {
    const { options, callback } = argumentsOf(args);
    if (!isTcp(options)) return proceed();
    const socket = receiver as net.Socket;
    return divert(folder, callback ? socket.once("connect", callback) : socket, options);
  });
  // The gateway speaks TLS to the real server, with the tool's own settings.
  intercept(tls, "connect", (proceed, args) => {
    const { options, callback } = argumentsOf(args);
    if (!isTcp(options) || options.socket) return proceed();
    const socket = Object.assign(new net.Socket(), SEEMING_SECURE, { servername: options.servername });
    socket.once("ready", () => socket.emit("secureConnect"));
    if (callback) socket.once("secureConnect", callback);
    if (options.timeout) socket.setTimeout(options.timeout);
    return divert(folder, socket, options, trustOf(options));
  });
  Module.syncBuiltinESMExports();
}
