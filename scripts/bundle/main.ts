/** The second half of the build, after tsc. */
import { bundleEntryPoints, bundleWorker } from "./node.js";
import { bundlePage } from "./page.js";

await Promise.all([bundlePage(), bundleEntryPoints(), bundleWorker()]);
