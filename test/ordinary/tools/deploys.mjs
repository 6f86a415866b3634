import { randomBytes, randomUUID } from "node:crypto";
import { inspect } from "node:util";

const CLUSTER = randomUUID();
const bootedAt = new Date();

export class Environment {
  constructor() {
    this.region = ["eu-west", "us-east", "ap-south"][Math.floor(Math.random() * 3)];
    this.deploys = [];
  }

  call(tool, args) {
    if (tool === "deploy") {
      const id = `d-${Date.now().toString(36)}${randomBytes(3).toString("hex")}`;
      this.deploys.push({ id, service: args.service, live: true });
      return `Deploying ${args.service} as ${id} with 3 replicas`;
    }
    if (tool === "rollback") {
      this.deploys.find((deploy) => deploy.id === args.id).live = false;
      return "Rolled back";
    }
    return inspect({ cluster: CLUSTER, region: this.region, bootedAt, deploys: this.deploys });
  }
}
