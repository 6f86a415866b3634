import { describePlantedCauses } from "./planted-table.js";

describePlantedCauses("python");
// An experiment costs more in JavaScript, so here it has only a few rows. The release tests have them all.
describePlantedCauses("javascript", [
  ...["first-serial", "leaked-counter", "time", "zone", "reseeded", "uuid-used-later", "parallel-calls"],
  "decoy-edited-constant",
]);
