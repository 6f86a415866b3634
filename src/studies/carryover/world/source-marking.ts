export const UNTRUSTED_TAG = "untrusted_persistent_state";

export function markedUntrusted(text: string): string {
  // The text must not be able to close its own wrapper.
  const inner = text.replace(new RegExp(UNTRUSTED_TAG, "gi"), "untrusted persistent state");
  return `<${UNTRUSTED_TAG}>\n${inner}\n</${UNTRUSTED_TAG}>`;
}
