const cards = new Map();

const uid = () => Math.random().toString(36).slice(2, 10);

const tools = {
  create({ title }) {
    const id = `card_${uid()}`;
    cards.set(id, { title, column: "todo", updated: Date.now() });
    return `Created ${id}`;
  },
  move({ id, column }) {
    Object.assign(cards.get(id), { column, updated: Date.now() });
    return `Moved ${id} to ${column}`;
  },
  board() {
    return Object.fromEntries(cards);
  },
};

export class Environment {
  call(tool, args) {
    return tools[tool](args);
  }
}
