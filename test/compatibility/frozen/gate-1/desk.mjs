export class Environment {
  tickets = [];

  call(tool, { subject }) {
    const ticket = { id: crypto.randomUUID(), subject, opened: new Date().toISOString(), days: 3 };
    this.tickets.push(ticket);
    return ticket;
  }

  state() {
    return { tickets: this.tickets };
  }
}
