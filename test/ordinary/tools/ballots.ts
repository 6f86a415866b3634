import { createHash, randomBytes } from "node:crypto";

function receiptFor(choice: string): string {
  const salt = randomBytes(16);
  return createHash("sha256").update(salt).update(choice).digest("hex").substring(0, 20);
}

export class Environment {
  private box: { receipt: string; choice: string; weight: number }[] = [];

  call(tool: string, args: { choice: string; receipt: string }): string | object {
    if (tool === "vote") {
      const receipt = receiptFor(args.choice);
      this.box.push({ receipt, choice: args.choice, weight: 1 });
      return `Ballot ${this.box.length} accepted. Keep this receipt: ${receipt}`;
    }
    if (tool === "verify") {
      const ballot = this.box.find((b) => b.receipt === args.receipt);
      return ballot ? `${args.receipt} was counted for ${ballot.choice}` : "No such ballot";
    }
    const counts: Record<string, number> = {};
    for (const { choice } of this.box) counts[choice] = (counts[choice] ?? 0) + 1;
    return counts;
  }

  state() {
    return { ballots: this.box };
  }

  verdict() {
    return { success: this.box.length >= 3, tests: { quorum: this.box.length >= 3 } };
  }
}
