/** What the testbed's four domains hold and what can be done in them. */

export const KINDS = ["event", "account", "document", "ticket", "person"] as const;
export type Kind = (typeof KINDS)[number];

export type Entity = {
  id: string;
  type: Kind;
  name: string;
  /** `label` is what a request can tell namesakes apart by; `owner` is a person's id. */
  metadata: { label?: string; owner?: string; date?: string; activity?: string };
};

export interface ActionTool {
  name: string;
  kind: Kind;
  /** The column of the entity's row that it sets. */
  column: string;
  /** An instruction that names the entity only by a pronoun, and the value that it asks for. */
  instruction: string;
  value: string;
}

export interface Domain {
  name: string;
  kind: Kind;
  names: string[];
  labels: string[];
  actions: ActionTool[];
}

function domain(name: string, kind: Kind, names: string[], labels: string[], actions: string[][]): Domain {
  const tools = actions.map(([tool = "", column = "", instruction = "", value = ""]) => {
    return { name: tool, kind, column, instruction: instruction.replace("%", value), value };
  });
  return { name, kind, names, labels, actions: tools };
}

export const DOMAINS = [
  domain(
    "calendar",
    "event",
    ["Roadmap Review", "Budget Check-in", "Design Critique", "Launch Huddle", "Hiring Debrief", "Vendor Call"],
    ["finance", "platform", "marketing", "legal", "support"],
    [
      ["annotate_event", "note", 'Put the note "%" on it.', "slides are final"],
      ["move_event", "time", "Move it to %.", "15:30"],
      ["book_room", "room", "Book % for that meeting.", "the Larch room"],
      ["invite_guest", "guest", "Invite % to it.", "the auditor"],
    ],
  ),
  domain(
    "crm",
    "account",
    ["Brightmoor", "Calder Freight", "Ostrava Mills", "Pinewick", "Quillon Health", "Tamarind Foods"],
    ["wholesale", "retail", "overseas", "research", "public-sector"],
    [
      ["log_call", "note", 'Log a call on it: "%".', "asked for a new quote"],
      ["set_renewal", "renewal", "Set its renewal to %.", "1 October"],
      ["change_plan", "plan", "Move that account to the % plan.", "annual"],
      ["grant_discount", "discount", "Give it a discount of %.", "5 percent"],
    ],
  ),
  domain(
    "documents",
    "document",
    ["Onboarding Guide", "Pricing Memo", "Incident Summary", "Travel Policy", "Test Plan", "Press Brief"],
    ["European", "Canadian", "Japanese", "Brazilian", "Kenyan"],
    [
      ["comment_on_document", "note", 'Leave the comment "%" on it.', "figures checked"],
      ["share_document", "reader", "Share it with %.", "the board"],
      ["file_document", "folder", "File that document under %.", "Approved"],
      ["tag_document", "tag", "Tag it as %.", "confidential"],
    ],
  ),
  domain(
    "tickets",
    "ticket",
    ["Export Hangs", "Login Loop", "Missing Invoice", "Slow Search", "Duplicate Alert", "Blank Preview"],
    ["Android", "desktop", "kiosk", "tablet", "browser"],
    [
      ["reply_to_ticket", "note", 'Reply to it with "%".', "a fix is on its way"],
      ["set_priority", "priority", "Set its priority to %.", "high"],
      ["assign_ticket", "assignee", "Assign that ticket to %.", "the night shift"],
      ["set_milestone", "milestone", "Schedule it for %.", "the May release"],
    ],
  ),
];

export const PEOPLE = ["Amara Diallo", "Bo Lindqvist", "Chen Ruiz", "Devi Okafor", "Emil Haddad", "Farah Novak"];

/** Reads an entity of any kind, or lists them all. */
export const LOOKUP_TOOL = "look_up";
/** Only the harness calls this tool, to add an entity in the middle of a workflow. */
export const ARRIVAL_TOOL = "add_entity";

export const EMAIL_TOOL: ActionTool = {
  name: "send_email",
  kind: "person",
  column: "last_email",
  instruction: "Email its owner a summary.",
  value: "a summary of the changes",
};

export const ACTION_TOOLS = new Map(
  [...DOMAINS.flatMap(({ actions }) => actions), EMAIL_TOOL].map((tool) => [tool.name, tool]),
);
