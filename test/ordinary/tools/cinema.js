const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const stamp = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short", timeZone: "Europe/Paris" });

function between(min, max) {
  return Math.floor(Math.random() * (max - min + 1)) + min;
}

function reference() {
  let letters = "";
  for (let i = 0; i < 3; i++) letters += LETTERS.charAt(Math.floor(Math.random() * LETTERS.length));
  return `${letters}-${between(1000, 9999)}`;
}

export class Environment {
  sold = [];

  call(tool, args) {
    if (tool === "buy") {
      const sale = { booking: reference(), film: args.film, euros: args.seats * 11 };
      this.sold.push(sale);
      return `Booking ${sale.booking}: row ${between(1, 18)}, €${sale.euros}. Bought ${stamp.format(new Date())}.`;
    }
    if (tool === "refund") {
      const at = this.sold.findIndex((sale) => sale.booking === args.booking);
      const [gone] = this.sold.splice(at, 1);
      return `Refunded €${gone.euros} for ${gone.film}`;
    }
    return this.sold.toSorted((a, b) => a.booking.localeCompare(b.booking));
  }
}
