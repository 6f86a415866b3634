const CARS: [string, number][] = [
  ["sedan", 0.6],
  ["van", 0.3],
  ["limo", 0.1],
];

function pickCar(): string {
  let roll = Math.random();
  for (const [car, share] of CARS) {
    roll -= share;
    if (roll < 0) return car;
  }
  return "sedan";
}

export class Environment {
  rides = new Map<string, { fare: number; commission: number }>();

  call(tool: string, { km, ride }: { km: number; ride: string }) {
    if (tool === "request") {
      const id = `ride_${Date.now()}_${Math.random().toString(36).substring(2, 7)}`;
      const surge = Math.round((1 + Math.random()) * 100) / 100;
      const fare = Number((km * 2 * surge).toFixed(2));
      this.rides.set(id, { fare, commission: 0.2 });
      return { id, car: pickCar(), km, surge, fare };
    }
    if (tool === "finish") {
      const fare = this.rides.get(ride)?.fare;
      this.rides.delete(ride);
      return `Charged R$${fare} at ${new Date().toLocaleTimeString("en-GB")}`;
    }
    return { active: [...this.rides.keys()] };
  }

  state() {
    return { rides: [...this.rides].map(([id, ride]) => ({ id, ...ride })) };
  }
}
