/** A car park with `task.spaces` spaces. The task is solved when the car `task.plate` is in it. */
export class Environment {
  constructor(task) {
    this.task = task;
    this.parked = new Set();
  }

  call(tool, { plate }) {
    if (tool === "park") {
      if (this.parked.size >= this.task.spaces) return "the car park is full";
      this.parked.add(plate);
      return `${plate} is parked; ${this.task.spaces - this.parked.size} free`;
    }
    if (tool === "leave") return this.parked.delete(plate) ? `${plate} has left` : `${plate} is not here`;
    if (tool === "receipt") return `${plate} paid at ${new Date().toISOString()}`;
    throw new Error(`there is no tool ${tool}`);
  }

  verdict() {
    return { success: this.parked.has(this.task.plate) };
  }
}
