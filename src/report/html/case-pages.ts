import { gzipSync } from "node:zlib";
import type { Plan } from "../../core/store/plan.js";
import type { StoredAudit } from "../../core/store/stored-audit.js";
import { caseDocument } from "../case/case-document.js";
import type { Detail } from "../case/steps.js";
import { command } from "../document/document.js";
import { tag, toHtmlFragment } from "../document/html.js";
import { type CaseInFull, folderOf, redactedPlan } from "../model/report.js";
import { showCase } from "../sections/common.js";
import type { Disclosure } from "../text/redactor.js";
import { jsonScript } from "./page.js";
import type { ListedCase } from "./page-data.js";

const CHUNK_CHARACTERS = 500_000;
/** For all cases together, as stored. With the list and the scripts, 10,000 cases then stay under 20 MB. */
const BUDGET = 12_000_000;
/** By how much the cases so far may exceed their share of the budget before later ones get less detail. */
const SLACK = 1_000_000;

const rest = "are shown by samerun show --full";
/** From the fullest to the briefest. */
const DETAILS: Detail[] = [
  { matching: 3000, differing: 6000, most: 300, rest, lead: true },
  { matching: 200, differing: 1500, most: 100, rest, lead: true },
  { matching: 0, differing: 400, most: 10, rest },
  { matching: 0, differing: 100, most: 1, rest },
];

/** Renders each case as it passes, into compressed chunks that the page unpacks only when one is opened. */
export class CasePages {
  readonly places: ListedCase["details"][] = [];
  private readonly chunks: string[] = [];
  private waiting: string[] = [];
  private waitingCharacters = 0;
  private spent = 0;
  private level = 0;
  private readonly plan: Plan;
  private readonly folder: string;
  private readonly total: number;

  constructor(audit: StoredAudit, disclosure: Disclosure) {
    this.plan = redactedPlan(audit, disclosure);
    this.folder = folderOf(audit);
    this.total = audit.listing.cases;
  }

  add(each: CaseInFull): void {
    const blocks = caseDocument(each, this.plan, DETAILS[this.level] as Detail);
    const html = toHtmlFragment([
      ...blocks,
      command("Show it in full", showCase(this.folder, each.trace.id, "--full")),
    ]);
    this.places.push([this.chunks.length, this.waiting.length]);
    this.waiting.push(html);
    this.waitingCharacters += html.length;
    if (this.waitingCharacters > CHUNK_CHARACTERS) this.pack();
  }

  /** The last chunk stays plain, so that the page of a small audit can be searched as a file. */
  scripts(): string[] {
    return [...this.chunks, jsonScript(`details-${this.chunks.length}`, this.waiting)];
  }

  private pack(): void {
    const packed = gzipSync(JSON.stringify(this.waiting), { level: 4 }).toString("base64");
    this.chunks.push(tag("script", { id: `details-${this.chunks.length}`, type: "application/gzip" }, packed));
    this.waiting = [];
    this.waitingCharacters = 0;
    this.spent += packed.length;
    const share = (BUDGET * this.places.length) / this.total;
    if (this.spent > share + SLACK) this.level = Math.min(this.level + 1, DETAILS.length - 1);
    else if (this.spent < share) this.level = Math.max(this.level - 1, 0);
  }
}
