import { APP_NAMES, type AppName } from "../store.js";
import { type Api, type App, api } from "./api.js";
import { mail } from "./mail.js";
import { music } from "./music.js";
import { payments } from "./payments.js";
import { phone } from "./phone.js";

/** The agent's link to the person whom it works for. */
const supervisor: App = {
  show_task: api({}, (_, { instruction }) => instruction),

  show_profile: api({}, (_, { store }) => store.first("SELECT * FROM profile")),

  show_passwords: api({}, (_, { store }) =>
    Object.fromEntries(store.all("SELECT * FROM passwords").map((row) => [row.app, row.password])),
  ),

  show_apis: api({}, () => [...CATALOG].map(([tool, { api }]) => `${tool}(${Object.keys(api.parameters).join(", ")})`)),

  complete_task: api({ answer: "text?" }, ({ answer }, { store, now }) => {
    store.insert("completions", { answer: answer ?? null, completed_at: now });
    return { message: "The task is marked complete." };
  }),
};

const APPS: Record<AppName, App> = { mail, music, payments, phone, supervisor };

/** Every API, by its name as a tool, such as `music.login`. */
export const CATALOG: ReadonlyMap<string, { app: AppName; api: Api }> = new Map(
  APP_NAMES.flatMap((app) => Object.entries(APPS[app]).map(([name, api]) => [`${app}.${name}`, { app, api }])),
);
