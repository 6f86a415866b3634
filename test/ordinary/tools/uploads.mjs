import { createHash, randomBytes } from "node:crypto";

export class Environment {
  open = new Map();

  async call(tool, args) {
    if (tool === "begin") {
      const upload = `up_${randomBytes(16).toString("base64url")}`;
      this.open.set(upload, args);
      return { upload, nonce: randomBytes(8).toString("base64"), parts: Math.ceil(args.bytes / 1024) };
    }
    if (tool === "finish") {
      const { name } = this.open.get(args.upload);
      this.open.delete(args.upload);
      const etag = createHash("md5").update(args.upload).digest("hex");
      return `201 Created\nLocation: /files/${name}\nETag: "${etag}"\nLast-Modified: ${new Date().toUTCString()}`;
    }
    return [...this.open.keys()];
  }
}
