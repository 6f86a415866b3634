/** A number as it was spelled: `25.0`, `1e3`, `12345678901234567890`, `NaN`. */
export class JsonNumber {
  constructor(readonly text: string) {}
}
