import { randomUUID } from "node:crypto";

const PRICES = { mug: 900, tea: 450 };

export class Environment {
  lines = [];
  orders = [];

  call(tool, args) {
    switch (tool) {
      case "add": {
        const line = { lineId: randomUUID(), sku: args.sku, cents: PRICES[args.sku] * args.qty };
        this.lines.push(line);
        return line;
      }
      case "remove":
        this.lines = this.lines.filter((line) => line.lineId !== args.lineId);
        return { remaining: this.lines.map((line) => line.lineId) };
      default: {
        const orderId = `ORD-${randomUUID().slice(0, 8).toUpperCase()}`;
        const total = this.lines.reduce((sum, line) => sum + line.cents, 0);
        this.orders.push({ orderId, total, warehouse: "east" });
        return { orderId, total, placedAt: new Date().toISOString() };
      }
    }
  }

  state() {
    return { lines: this.lines, orders: this.orders };
  }

  verdict() {
    return { success: this.orders.length > 0 };
  }
}
