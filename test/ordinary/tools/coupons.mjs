import { customAlphabet } from "nanoid";

const couponCode = customAlphabet("0123456789ABCDEFGHJKMNPQRSTUVWXYZ", 8);
const VALID_DAYS = 30;

export class Environment {
  constructor() {
    this.coupons = {};
  }

  call(tool, args) {
    if (tool === "mint") {
      const code = `SAVE-${couponCode()}`;
      const expiry = new Date();
      expiry.setDate(expiry.getDate() + VALID_DAYS);
      this.coupons[code] = { percent: args.percent, used: false };
      return `${code} gives ${args.percent}% off until ${expiry.toDateString()}`;
    }
    const coupon = this.coupons[args.code];
    if (coupon.used) throw new RangeError(`${args.code} was already used`);
    coupon.used = true;
    return `You pay ${(args.price * (1 - coupon.percent / 100)).toFixed(2)}`;
  }
}
