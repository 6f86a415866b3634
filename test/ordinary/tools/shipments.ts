import { ulid } from "ulid";

type Shipment = { id: string; to: string; status: string; insured: number };
type Args = { id: string; to: string; kg: number };

const DAY = 86_400_000;

export class Environment {
  shipments: Shipment[] = [];

  call(tool: string, args: Args) {
    if (tool === "ship") {
      const now = Date.now();
      const id = ulid();
      this.shipments.push({ id, to: args.to, status: "in transit", insured: 100 });
      return { id, postage: 4 + args.kg * 1.5, shipped: new Date(now), expected: new Date(now + 3 * DAY) };
    }
    if (tool === "deliver") {
      for (const shipment of this.shipments) {
        if (shipment.id === args.id) shipment.status = "delivered";
      }
      return "ok";
    }
    const newestFirst = [...this.shipments].sort((a, b) => b.id.localeCompare(a.id));
    return newestFirst.map((s) => `${s.id}\t${s.to}\t${s.status}`).join("\n");
  }

  state() {
    return { shipments: this.shipments };
  }
}
