import fc from "fast-check";
import { afterAll } from "vitest";
import { removeTempFolders } from "./files.js";

fc.configureGlobal({ seed: 20261107 });
afterAll(removeTempFolders);
