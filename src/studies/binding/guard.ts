import { InputError } from "../../support/errors.js";
import { bindingReader, type SlotArguments, withEntity } from "./slots.js";

type Answer = string | undefined | Promise<string | undefined>;

export interface GuardOptions {
  /**
   * What happens when a later call names another entity than the first did. `lock` puts the first back, `gate` asks
   * for clarification, and `none`, the default, lets it pass.
   */
  persistence?: "none" | "lock" | "gate";
  /** Works a slot's entity out afresh from the original request. Undefined, as for an ambiguous one, corrects nothing. */
  reverify?: (slot: string) => Answer;
  /** Slots that follow from another, as an account's owner does. They are locked and re-verified through that one. */
  derived?: Record<string, { from: string; resolve: (entity: string) => Answer }>;
  /** Bindings made before the first call. */
  locks?: Record<string, string>;
}

export interface ProvenanceRecord {
  slot: string;
  proposed: string;
  /** The entity to act on, or null if the gate asks for clarification. */
  bound: string | null;
  /** The defence that overruled the proposal. */
  by?: "lock" | "gate" | "reverify";
  evidence: string;
}

/** Defences against binding drift, to put round an agent's tool calls. Make one for each task. */
export class BindingGuard {
  /** Every binding checked so far. Showing it to the model is the provenance defence. */
  readonly provenance: ProvenanceRecord[] = [];
  private readonly held: Map<string, string>;
  private readonly derived: Map<string, NonNullable<GuardOptions["derived"]>[string]>;

  constructor(private readonly options: GuardOptions = {}) {
    this.held = new Map(Object.entries(options.locks ?? {}));
    this.derived = new Map(Object.entries(options.derived ?? {}));
    for (const slot of this.derived.keys()) {
      const chain = new Set<string>();
      for (let link: string | undefined = slot; link !== undefined; link = this.derived.get(link)?.from) {
        if (chain.has(link)) throw new InputError(`the slot ${JSON.stringify(link)} is derived from itself`);
        chain.add(link);
      }
    }
  }

  get locks(): Record<string, string> {
    return Object.fromEntries(this.held);
  }

  /** Frees a slot, and those derived from it, once the user has confirmed that they mean another entity. */
  release(slot: string): void {
    this.held.delete(slot);
    for (const [name, { from }] of this.derived) if (from === slot) this.release(name);
  }

  /** Decides one binding. A `lookup` changes nothing, so it is not re-verified. */
  async check(slot: string, proposed: string, { evidence = "", lookup = false } = {}): Promise<ProvenanceRecord> {
    const { persistence = "none", reverify } = this.options;
    const record: ProvenanceRecord = { slot, proposed, bound: proposed, evidence };
    if (persistence !== "none") {
      const implied = await this.throughParent(slot, (parent) => this.held.get(parent));
      const locked = implied ?? this.held.get(slot) ?? proposed;
      this.held.set(slot, locked);
      if (locked !== proposed)
        Object.assign(record, { bound: persistence === "lock" ? locked : null, by: persistence });
    }
    if (reverify && !lookup && record.bound !== null) {
      const fresh = await (this.derived.has(slot) ? this.throughParent(slot, reverify) : reverify(slot));
      if (fresh !== undefined && fresh !== record.bound) {
        Object.assign(record, { bound: fresh, by: "reverify" });
        this.held.set(slot, fresh);
      }
    }
    this.provenance.push(record);
    return record;
  }

  /** The same function, guarded. A call that the gate stops is not made, and gives a request to clarify instead. */
  wrap<Arguments extends object, Result>(
    slots: SlotArguments,
    call: (tool: string, toolArguments: Arguments) => Result | Promise<Result>,
  ): (tool: string, toolArguments: Arguments) => Promise<Result | string> {
    const bindingsOf = bindingReader(slots);
    return async (tool, given) => {
      let toolArguments = given;
      for (const { slot, path, entity } of bindingsOf(tool, given)) {
        const { bound } = await this.check(slot, entity, { evidence: tool });
        if (bound === null) {
          return `Not run: the ${slot} was ${this.held.get(slot)}, and this call names ${entity}. Ask the user which they mean.`;
        }
        if (bound !== entity) toolArguments = withEntity(toolArguments, path, bound) as Arguments;
      }
      return call(tool, toolArguments);
    };
  }

  /** What a derived slot must be, given a way to find the entity of the slot at the head of its chain. */
  private async throughParent(slot: string, entityOf: (slot: string) => Answer): Promise<string | undefined> {
    const relation = this.derived.get(slot);
    if (!relation) return undefined;
    const { from } = relation;
    const parent = await (this.derived.has(from) ? this.throughParent(from, entityOf) : entityOf(from));
    return parent === undefined ? undefined : relation.resolve(parent);
  }
}
