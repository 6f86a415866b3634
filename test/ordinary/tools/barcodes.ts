import { randomInt } from "node:crypto";

const checkDigit = (digits: string): number => {
  const sum = [...digits].reduce((total, digit, i) => total + Number(digit) * (i % 2 ? 3 : 1), 0);
  return (10 - (sum % 10)) % 10;
};

export class Environment {
  products: Record<string, { name: string; price: number; vat: number }> = {};

  call(tool: string, args: { product: string; price: number; ean: string }): string {
    if (tool === "label") {
      const body = `20${randomInt(1e9, 1e10)}`;
      const ean = body + checkDigit(body);
      this.products[ean] = { name: args.product, price: args.price, vat: 7 };
      return `Printed ${ean} for ${args.product}`;
    }
    const product = this.products[args.ean];
    if (tool === "markdown") product.price *= 0.5;
    return `${product.name.padEnd(12)}${product.price.toFixed(2)}`;
  }

  state() {
    return { products: Object.entries(this.products).map(([ean, product]) => ({ ean, ...product })) };
  }
}
