import { existsSync } from "node:fs";
import { dirname, isAbsolute, resolve } from "node:path";
import type { EnvironmentSpec } from "../core/environment/spec.js";
import type { Isolation, Launch } from "./sandbox.js";

const READ_ONLY = /Read-only file system|\bEROFS\b|attempt to write a readonly database/i;
const DISK_FULL = /No space left on device|Disk quota exceeded|database or disk is full|\b(?:ENOSPC|EDQUOT)\b/i;
const NO_NETWORK =
  /Network is unreachable|Connection refused|name resolution|Name or service not known|connection attempts failed|Connect call failed|fetch failed|\b(?:ENETUNREACH|ECONNREFUSED|EAI_AGAIN|ENOTFOUND)\b/i;
const MISSING_FILE = /no such file or directory[:,] (?:\w+ )?\\?['"]([^'"\\\n]{1,4096})/gi;

/** A variable's name as an error gives it: in Python's KeyError, or as a word like DATABASE_URL. */
const VARIABLE = /(?<=KeyError: ')[A-Z]+(?=')|\b[A-Z][A-Z\d]*_[A-Z\d_]+\b/g;

function hiddenVariable(text: string, launch: Launch): string | undefined {
  const name = text.match(VARIABLE)?.find((word) => word in process.env && !(word in launch.env));
  return name && `attempts do not see your variable ${name}; --pass-env ${name} passes it in`;
}

function hiddenFile(text: string, spec: EnvironmentSpec, launch: Launch): string | undefined {
  for (const [, path = ""] of text.matchAll(MISSING_FILE)) {
    if (isAbsolute(path)) {
      const isThere =
        existsSync(path) || (dirname(path) !== "/tmp" && dirname(path) !== "/" && existsSync(dirname(path)));
      if (isThere && !launch.shows(path)) return `the sandbox hides ${path}; --no-sandbox shows it`;
    } else if (existsSync(resolve(path)) || existsSync(resolve(dirname(spec.file), path))) {
      return `attempts run in a scratch folder, where ${path} is not; find it relative to the environment's file`;
    }
  }
  return undefined;
}

/**
 * Why an output looks like the work of our isolation and not of the environment, if it does. Tools often catch an
 * error and print it, so its text is all there is to go by.
 */
export function blameIsolation(
  text: string,
  spec: EnvironmentSpec,
  isolation: Isolation,
  launch: Launch,
): string | undefined {
  if (DISK_FULL.test(text)) return "the disk of the scratch folder is full; make room, or name another with TMPDIR";
  if (isolation.bubblewrap && READ_ONLY.test(text)) {
    return "the sandbox refused a write; write in the working folder, or use --no-sandbox";
  }
  if (isolation.bubblewrap && !isolation.allowNetwork && NO_NETWORK.test(text)) {
    return "the sandbox has no network; --allow-network opens it";
  }
  return spec.needsSandbox ? (hiddenFile(text, spec, launch) ?? hiddenVariable(text, launch)) : undefined;
}
