import { z } from "zod";
import { isJsonNumber, isJsonObject, type Json, type JsonNumber, type JsonObject, spellingOf } from "./json.js";

/** Any lossless value, passed through untouched. zod's own object and record schemas copy, which loses key order. */
export const anyJson = z.custom<Json>((value) => value !== undefined, "expected a value");

export const jsonObject = z.custom<JsonObject>(isJsonObject, "expected an object");

/** A number however it was spelled, as the nearest double. */
export const jsonNumber = z
  .custom<number | JsonNumber>(isJsonNumber, "expected a number")
  .transform((value) => Number(spellingOf(value)));
