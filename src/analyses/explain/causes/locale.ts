import type { Setup } from "../lab/experiment.js";
import { type Factor, firstToRestore } from "./factor.js";

/** One for each common way of writing numbers and dates, or of sorting. The first two are the variations. */
const LOCALES = [
  "de_DE",
  "en_IN",
  "en_GB",
  "fr_FR",
  "es_ES",
  "pt_BR",
  "it_IT",
  "nl_NL",
  "sv_SE",
  "de_CH",
  "ru_RU",
  "pl_PL",
  "tr_TR",
  "ja_JP",
  "zh_CN",
  "ko_KR",
  "en_AU",
  "en_CA",
  "en_US",
];
const USES_LOCALE = /toLocale|localeCompare|\bIntl\.|setlocale|get(default)?locale/;

const inLocale = (setup: Setup, name: string): Setup => ({ ...setup, locale: `${name}.UTF-8` });

/** It is blamed only if it restores: a date in words follows the locale even where the clock is the cause. */
export const locale: Factor = {
  name: "locale",
  isFree: () => false,
  // Each locale needs a host of its own, so none is tried on code that never asks for one.
  variations: ({ usesInSource }, { base }) =>
    usesInSource(USES_LOCALE) ? LOCALES.slice(0, 2).map((name) => inLocale(base.setup, name)) : [],

  async fit(sensitivity) {
    const { difference, hunks } = sensitivity;
    const experiment = await firstToRestore(
      sensitivity,
      LOCALES.map((name) => inLocale(difference.base.setup, name)),
    );
    if (!experiment) return undefined;
    const fitted = `LC_ALL=${experiment.setup.locale}`;
    const detail = `The value comes back with ${fitted}. Other locales may write it the same way.`;
    const remedy = `Name the locale in the code, or set ${fitted} and audit with --pass-env LC_ALL.`;
    return { experiment, hunks, description: { detail, remedy, fitted } };
  },
};
