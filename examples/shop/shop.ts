const PRICES: Record<string, number> = { tea: 4, mug: 9 };

export class Environment {
  private readonly orders: { id: number; item: string; price: number }[] = [];

  constructor(private readonly task: { wanted: string }) {}

  call(tool: string, { item }: { item: string }) {
    if (tool === "prices") return PRICES;
    if (tool !== "order") throw new Error(`no tool named ${tool}`);
    const price = PRICES[item];
    if (price === undefined) throw new RangeError(`no item named ${item}`);
    this.orders.push({ id: Math.floor(Math.random() * 10_000), item, price });
    return this.orders.at(-1);
  }

  state() {
    return { orders: this.orders };
  }

  verdict() {
    return { success: this.orders.length === 1 && this.orders[0]?.item === this.task.wanted };
  }
}
