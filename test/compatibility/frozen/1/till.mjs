export class Environment {
  sales = [];

  call(tool, { cents }) {
    if (tool === "receipt") return `receipt ${Math.floor(Math.random() * 1e6)}`;
    if (tool === "date") return new Date().toISOString().slice(0, 10);
    this.sales.push({ cents });
    return "sold";
  }

  state() {
    return { sales: this.sales };
  }

  verdict() {
    return { success: this.sales.length === 1, tests: { "one sale": this.sales.length === 1 } };
  }
}
