/** `samerun/sqlite`: kept apart from the main entry point, because an environment imports it for every attempt. */
export { type ChangedRow, diffTables, type RowDiff } from "../../core/trace/row-diff.js";
export { type DatabaseSource, databaseImage } from "./image.js";
export { type OpenCopy, SqliteWorld } from "./sqlite-world.js";
