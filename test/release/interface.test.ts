import { expect, it } from "vitest";
import { INTERFACE_FILE, publicInterface } from "../compatibility/interface.js";

it("releases nothing that its snapshot lacks (--update adds it)", async () => {
  await expect(`${(await publicInterface()).join("\n")}\n`).toMatchFileSnapshot(INTERFACE_FILE);
});
