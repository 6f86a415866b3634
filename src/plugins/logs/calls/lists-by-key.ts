/** A map from keys to lists, in order of first appearance. */
export class ListsByKey<Item> extends Map<string, Item[]> {
  add(key: string, item: Item): void {
    const list = this.get(key);
    if (list) list.push(item);
    else this.set(key, [item]);
  }
}
