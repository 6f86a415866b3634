/** Decides which tree a run starts from, and refuses one that cannot be the original. */
import {
  type Assumption,
  filesOfPatch,
  InputError,
  type ProviderOptions,
  parseJson,
  type Settings,
  stringAt,
  type Trace,
} from "../../plugin.js";
import { type OldBlob, type Repository, repositoryAt } from "./repository.js";

const DEFAULT_FOLDER = "/testbed";
const COMMIT_FIELDS = [["commit"], ["base_commit"], ["metadata", "commit"], ["metadata", "base_commit"]];
const MAKES_COMMITS = /\bgit (?:-[cC] \S{1,200} ){0,9}(?:commit|init)\b/;
const NEEDS_REPOSITORY = "Name a clone of the run's repository with --repo DIR.";

type Start = Pick<Required<Trace>, "settings" | "assumptions">;

function assumed(key: string, value: Settings[string], text: string): Start {
  return { settings: { [key]: value }, assumptions: [{ text, setting: { key, value } }] };
}

/** A path comes from the archive and goes to git, so it must be one that a tree can hold. */
const isInTree = ({ path }: OldBlob) => path.split("/").every((part) => /^(?!\.\.?$)[^\0]+$/.test(part));

function oldBlobsOf({ archived }: Trace): OldBlob[] {
  const blobs = filesOfPatch(archived.patch ?? "").map(({ oldPath, ids }) => ({ path: oldPath, id: ids?.[0] ?? "" }));
  return blobs.filter((blob) => /[^0]/.test(blob.id) && isInTree(blob));
}

/** A run that commits may have made the patch's old blobs itself. */
const mayHaveMadeThem = ({ steps }: Trace) =>
  steps.some(({ action }) => action.kind === "cell" && MAKES_COMMITS.test(action.code));

function declaredCommit({ task, settings, assumptions = [] }: Trace, options: ProviderOptions): string | undefined {
  const fields = parseJson(task);
  const wasAssumed = assumptions.some(({ setting }) => setting?.key === "commit");
  const setting = wasAssumed || settings.commit === undefined ? undefined : String(settings.commit);
  return options.commit ?? COMMIT_FIELDS.map((path) => stringAt(fields, ...path)).find(Boolean) ?? setting;
}

async function startInRepository(trace: Trace, repository: Repository, options: ProviderOptions): Promise<Start> {
  const blobs = oldBlobsOf(trace);
  const declared = declaredCommit(trace, options);
  const commit = await repository.commitNamed(declared ?? "HEAD");
  const [missing] = commit ? await repository.firstMissing([commit], blobs) : blobs;
  const lacks = missing && `${missing.path} as the patch found it (blob ${missing.id})`;
  if (declared !== undefined) {
    if (!commit) throw new InputError(`${repository.folder} has no commit ${declared}. Fetch it, or check --repo.`);
    if (!lacks || mayHaveMadeThem(trace)) return { settings: { commit }, assumptions: [] };
    throw new InputError(`commit ${declared} does not hold ${lacks}. Name the run's starting commit with --commit.`);
  }
  const found = missing && commit ? await repository.commitHolding(blobs) : undefined;
  if (lacks && !found && !mayHaveMadeThem(trace)) {
    throw new InputError(`no commit of ${repository.folder} holds ${lacks}. ${NEEDS_REPOSITORY}`);
  }
  const start = found?.commit ?? commit;
  if (!start) return { settings: {}, assumptions: [] };
  const why = found || (blobs.length > 0 && !missing) ? "holds the patch's old blobs" : "is the repository's HEAD";
  const text = `the starting commit is ${start.slice(0, 12)}, which ${why}; --commit declares it`;
  const { settings, assumptions } = assumed("commit", start, text);
  return { settings: { ...settings, ...(found?.isOneOfMany && { commit_is_one_of_many: true }) }, assumptions };
}

async function startingTree(trace: Trace, options: ProviderOptions): Promise<Start> {
  const { repo } = options;
  const repository = repo === undefined ? undefined : await repositoryAt(repo);
  if (repository) return startInRepository(trace, repository, options);
  const isDiff = filesOfPatch(trace.archived.patch ?? "").some(({ path }) => path !== "");
  const needsGit = declaredCommit(trace, options) !== undefined || (isDiff && !mayHaveMadeThem(trace));
  if (repo !== undefined) {
    if (!needsGit) return { settings: {}, assumptions: [] };
    const remedy = "Name the top of a clone, or run git init, git add -Af and git commit there.";
    throw new InputError(`this run started from a git repository, and --repo ${repo} is a plain folder. ${remedy}`);
  }
  if (needsGit || stringAt(parseJson(trace.task), "instance_id") !== undefined) {
    throw new InputError(`a coding run needs the tree that it started from. ${NEEDS_REPOSITORY}`);
  }
  return { settings: {}, assumptions: [{ text: "the run started in an empty folder; --repo DIR names another" }] };
}

const USUAL_ID_LENGTH = 7;

/** Git makes ids longer in a larger repository. The archived patch may not set their length, so the user is told. */
function blobIdLength({ archived, settings }: Trace): Start[] {
  const length = filesOfPatch(archived.patch ?? "").find(({ ids }) => ids)?.ids?.[0].length ?? USUAL_ID_LENGTH;
  if (length === USUAL_ID_LENGTH || length > 20 || settings.blob_id_length !== undefined) return [];
  const text = `git chooses the length of its ids; the archived patch has ${length} characters, as --set blob_id_length=${length} gives`;
  return [{ settings: {}, assumptions: [{ text }] }];
}

/** The run with its start in its settings. If it has none, the setting `refusal` says why, and `resolve` throws that. */
export async function withStart(trace: Trace, options: ProviderOptions): Promise<Trace> {
  const tree = await startingTree(trace, options).catch((error: unknown): Start => {
    if (!(error instanceof InputError)) throw error;
    return { settings: { refusal: error.message }, assumptions: [] };
  });
  const folder = assumed("cwd", DEFAULT_FOLDER, `the commands ran in ${DEFAULT_FOLDER}; --set cwd=PATH names another`);
  const parts = [tree, ...blobIdLength(trace), ...(trace.settings.cwd === undefined ? [folder] : [])];
  // An exported trace has been here before.
  const { commit: _commit, commit_is_one_of_many: _doubt, refusal: _refusal, ...settings } = trace.settings;
  const added = parts.flatMap(({ assumptions }) => assumptions);
  const stands = ({ text, setting }: Assumption) =>
    setting?.key !== "commit" && !/^(the run started in an empty folder|git chooses the length)/.test(text);
  return {
    ...trace,
    settings: Object.assign(settings, ...parts.map((part) => part.settings)),
    assumptions: [...(trace.assumptions ?? []).filter(stands), ...added],
  };
}
