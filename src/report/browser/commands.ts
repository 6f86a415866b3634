const SAID_FOR_MS = 2000;

/** Makes every Copy button work, also those of a run that is opened later. */
export function enableCopying(): void {
  addEventListener("click", async ({ target }) => {
    if (!(target instanceof HTMLButtonElement) || !target.matches(".copy")) return;
    const line = target.previousElementSibling as HTMLElement;
    try {
      await navigator.clipboard.writeText(line.textContent ?? "");
      target.textContent = "Copied";
    } catch {
      // A page that is served over plain HTTP may not use the clipboard.
      getSelection()?.selectAllChildren(line);
      target.textContent = "Selected";
    }
    setTimeout(() => target.replaceChildren("Copy"), SAID_FOR_MS);
  });
}
