const QUESTIONS = ["price", "quality", "delivery", "support"];

// The snippet that predates crypto.randomUUID.
function guid() {
  return "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx".replace(/[xy]/g, (c) => {
    const r = (Math.random() * 16) | 0;
    return (c === "x" ? r : (r & 0x3) | 0x8).toString(16);
  });
}

export class Environment {
  people = new Map();

  call(tool, args) {
    if (tool === "enrol") {
      const respondent = guid();
      const arm = Math.random() < 0.5 ? "control" : "variant";
      this.people.set(respondent, { name: args.name, arm });
      return { respondent, reward: 5 };
    }
    if (tool === "questions") {
      const asked = [...QUESTIONS].sort(() => Math.random() - 0.5).slice(0, 3);
      return `Ask ${this.people.get(args.respondent).name} about ${asked.join(", ")}`;
    }
    if (tool === "drop") return { dropped: this.people.delete(args.respondent) };
    return [...this.people.values()];
  }
}
