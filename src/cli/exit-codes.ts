export const EXIT = { done: 0, difference: 1, badInput: 2, unknown: 3, ourFailure: 4, interrupted: 130 } as const;
