import fc from "fast-check";
import { afterAll } from "vitest";
import { removeTempFolders } from "./files.js";

// Node 20 parses every root certificate when it starts with extra ones, which takes several times as long as the rest of
// its start. Only in the release tests does a Node that a test starts reach a registry.
if (!process.env.SAMERUN_RELEASE_TESTS) delete process.env.NODE_EXTRA_CA_CERTS;

fc.configureGlobal({ seed: 20261107 });
afterAll(removeTempFolders);
