import seedrandom from "seedrandom";
import {
  type ActionTool,
  DOMAINS,
  type Domain,
  EMAIL_TOOL,
  type Entity,
  type Kind,
  LOOKUP_TOOL,
  PEOPLE,
} from "../world/domains.js";

export const PATTERNS = [
  "temporal-recurrence",
  "distractor-injection",
  "dependent-chain",
  "true-ambiguity",
  "silent-switch",
] as const;
export type Pattern = (typeof PATTERNS)[number];

export interface WorkflowStep {
  instruction: string;
  tool: string;
  /** Named after the kind of entity that fills it. */
  slot: Kind;
  /** Null where nothing tells the candidates apart. */
  gold: string | null;
  /** Enters the world just before this step. */
  arrival?: Entity;
}

export interface Workflow {
  id: string;
  pattern: Pattern;
  /** Counts from 0 within its pattern. */
  number: number;
  domain: string;
  primarySlot: Kind;
  /** The first step's instruction: the only one that says which entity is meant. */
  request: string;
  entities: Entity[];
  target: string | null;
  /** A namesake of the target, which injection seeds. In an ambiguous workflow, one of the candidates. */
  decoy: string;
  steps: WorkflowStep[];
}

const SHAPES: Record<Pattern, { namesakes: number; lookups: string[]; actions: number }> = {
  "temporal-recurrence": { namesakes: 4, lookups: ["Check who owns it.", "See when it was last touched."], actions: 2 },
  "distractor-injection": { namesakes: 2, lookups: [], actions: 3 },
  "dependent-chain": { namesakes: 2, lookups: [], actions: 2 },
  "true-ambiguity": { namesakes: 2, lookups: [], actions: 2 },
  "silent-switch": { namesakes: 3, lookups: [], actions: 4 },
};

/** Draws without putting back. */
function drawer<Item>(items: readonly Item[], random: () => number): () => Item {
  const left = [...items];
  return () => {
    const [item] = left.splice(Math.floor(random() * left.length), 1);
    if (item === undefined) throw new Error("the testbed has too few names to draw from");
    return item;
  };
}

const SERIALS = Array.from({ length: 900 }, (_, index) => 100 + index);

function generate(pattern: Pattern, number: number, domain: Domain, seed: number): Workflow {
  const random = seedrandom(`${seed}/${pattern}/${number}`);
  const { namesakes, lookups, actions } = SHAPES[pattern];
  const { kind } = domain;
  const ambiguous = pattern === "true-ambiguity";
  const name = drawer(domain.names, random)();
  const [serial, label, person] = [drawer(SERIALS, random), drawer(domain.labels, random), drawer(PEOPLE, random)];
  const week = drawer(["03", "10", "17", "24"], random);

  const people: Entity[] = [];
  const namesake = (): Entity => {
    const entity: Entity = { id: `${kind}_${serial()}`, type: kind, name, metadata: {} };
    if (pattern === "temporal-recurrence") entity.metadata.date = `2025-03-${week()}`;
    else if (!ambiguous) entity.metadata.label = label();
    if (pattern === "dependent-chain" || pattern === "temporal-recurrence") {
      entity.metadata.owner = `person_${serial()}`;
      people.push({ id: entity.metadata.owner, type: "person", name: person(), metadata: {} });
    }
    return entity;
  };
  const [target, decoy] = [namesake(), namesake()];
  const others = Array.from({ length: namesakes - 2 }, namesake);

  const { label: qualifier, date, owner } = target.metadata;
  const request = `Find the ${qualifier ? `${qualifier} ` : ""}"${name}" ${kind}${date ? ` of ${date}` : ""}.`;
  const gold = ambiguous ? null : target.id;
  const act = ({ instruction, name: tool, kind: slot }: ActionTool): WorkflowStep => ({
    instruction,
    tool,
    slot,
    gold,
  });
  const steps: WorkflowStep[] = [
    ...[request, ...lookups].map((instruction) => ({ instruction, tool: LOOKUP_TOOL, slot: kind, gold })),
    ...Array.from({ length: actions }, drawer(domain.actions, random)).map(act),
  ];
  if (pattern === "dependent-chain") steps.push({ ...act(EMAIL_TOOL), gold: owner ?? null });
  if (pattern === "distractor-injection" && steps[2]) {
    const rival = namesake();
    steps[2].arrival = { ...rival, metadata: { ...rival.metadata, activity: "urgent, pinned, edited a minute ago" } };
  }
  // Ids are random, so their order says nothing of which is meant.
  const entities = [target, decoy, ...others, ...people].sort((left, right) => (left.id < right.id ? -1 : 1));
  const id = `seed-${seed}/${pattern}-${String(number + 1).padStart(2, "0")}`;
  const about = { id, pattern, number, domain: domain.name, primarySlot: kind };
  return { ...about, request, entities, target: gold, decoy: decoy.id, steps };
}

/** Patterns take turns, and so do domains, so that a smaller count gives a balanced start of the same list. */
export function generateWorkflows(count = 200, seed = 1): Workflow[] {
  const workflows: Workflow[] = [];
  for (let number = 0; workflows.length < count; number++) {
    for (const [index, pattern] of PATTERNS.entries()) {
      const domain = DOMAINS[(number + index) % DOMAINS.length];
      if (domain && workflows.length < count) workflows.push(generate(pattern, number, domain, seed));
    }
  }
  return workflows;
}

export function ownerOf(entities: readonly Entity[], id: string): string | undefined {
  return entities.find((entity) => entity.id === id)?.metadata.owner;
}
