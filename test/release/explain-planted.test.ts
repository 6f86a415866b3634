import { describePlantedCauses } from "../explain/planted-table.js";

describePlantedCauses("javascript");
