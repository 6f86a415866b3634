import { z } from "zod";
import { isJsonNumber, isJsonObject, type Json, type JsonNumber, type JsonObject, spellingOf } from "./json.js";
import { isTimezone, parseTime } from "./time.js";

/** Any lossless value, passed through untouched. zod's own object and record schemas copy, which loses key order. */
export const anyJson = z.custom<Json>((value) => value !== undefined, "expected a value");

export const jsonObject = z.custom<JsonObject>(isJsonObject, "expected an object");

/** A number however it was spelled, as the nearest double. */
export const jsonNumber = z
  .custom<number | JsonNumber>(isJsonNumber, "expected a number")
  .transform((value) => Number(spellingOf(value)));

const timezone = z.string().refine(isTimezone, 'expected an IANA time zone, such as "Europe/Paris"');

const clock = z
  .string()
  .refine((text) => parseTime(text) !== undefined, 'expected an ISO 8601 time, such as "2025-01-01T09:00:00Z"');

/** Schemas of zod 4 for the values that samerun's own parser gives. */
export const schemas = { json: anyJson, object: jsonObject, number: jsonNumber, clock, timezone };
