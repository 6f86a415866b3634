import * as uuid from "uuid";

const TARIFF = 0.31;

export class Environment {
  readings = [];

  call(tool, { kwh, reading }) {
    if (tool === "record") {
      const entry = { id: uuid.v1(), kwh, at: Math.floor(Date.now() / 1000), disputed: false };
      this.readings.push(entry);
      return JSON.stringify(entry, null, 2);
    }
    if (tool === "dispute") {
      this.readings.find((r) => r.id === reading).disputed = true;
      return `An engineer will visit within ${2 + Math.floor(Math.random() * 5)} days.`;
    }
    const used = this.readings.at(-1).kwh - this.readings[0].kwh;
    return { due: (used * TARIFF).toFixed(2), disputed: this.readings.filter((r) => r.disputed).map((r) => r.id) };
  }
}
