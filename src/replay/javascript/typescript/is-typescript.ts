export function isTypeScript(path: string): boolean {
  return /\.[cm]?tsx?$/.test(path);
}
