import crypto from "node:crypto";

const TURNAROUND_DAYS = 10;
const HOURLY = 45;

class Repair {
  readonly rma = `RMA${crypto.randomUUID().replaceAll("-", "").slice(-10).toUpperCase()}`;
  readonly readyBy = new Date(Date.now() + TURNAROUND_DAYS * 864e5).toISOString().split("T")[0];
  cost = 0;
  warrantyMonths = 6;

  constructor(readonly device: string) {}
}

export class Environment {
  private repairs: Repair[] = [];

  call(tool: string, args: { device: string; rma: string; hours: number }) {
    if (tool === "intake") {
      const repair = new Repair(args.device);
      this.repairs.push(repair);
      return `Your ${repair.device} is booked in as ${repair.rma} and will be ready by ${repair.readyBy}.`;
    }
    if (tool === "quote") {
      const job = this.repairs.find(({ rma }) => rma === args.rma);
      if (job === undefined) return { error: "not found" };
      job.cost = args.hours * HOURLY;
      return { rma: job.rma, cost: job.cost };
    }
    return this.repairs.map(({ rma, cost }) => [rma, cost]);
  }

  state() {
    return { repairs: this.repairs };
  }

  verdict() {
    return { success: this.repairs.every((repair) => repair.cost > 0) };
  }
}
