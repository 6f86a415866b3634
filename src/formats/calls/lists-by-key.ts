/** A map from keys to lists, in order of first appearance. */
export class ListsByKey<Item> extends Map<string, Item[]> {
  static of<Item>(items: Iterable<Item>, keyOf: (item: Item) => string): ListsByKey<Item> {
    const lists = new ListsByKey<Item>();
    for (const item of items) lists.add(keyOf(item), item);
    return lists;
  }

  add(key: string, item: Item): void {
    const list = this.get(key);
    if (list) list.push(item);
    else this.set(key, [item]);
  }
}
