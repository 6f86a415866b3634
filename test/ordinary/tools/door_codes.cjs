const crypto = require("node:crypto");

const VALID_MS = 15 * 60 * 1000;

function doorCode() {
  return String(crypto.randomInt(0, 1000000)).padStart(6, "0");
}

function passId() {
  return crypto.randomBytes(12).toString("hex");
}

class Environment {
  constructor() {
    this.passes = [];
  }

  call(tool, args) {
    if (tool === "invite") {
      const issued = Date.now();
      const pass = { id: passId(), guest: args.guest, code: doorCode(), doors: ["lobby"] };
      this.passes.push(pass);
      return { pass: pass.id, code: pass.code, issued, expires: issued + VALID_MS };
    }
    const index = this.passes.findIndex((p) => p.id === args.pass);
    if (tool === "resend") return `Texted ${this.passes[index].code} to ${this.passes[index].guest}`;
    if (tool === "withdraw") this.passes.splice(index, 1);
    return this.passes.map((p) => p.guest).join(", ");
  }

  state() {
    return { passes: this.passes };
  }
}

module.exports = { Environment };
