type Slot = { start: number; free: boolean };

export function original(slots: Slot[], after: number): Slot | undefined {
  return slots.filter((slot) => slot.free).filter((slot) => slot.start >= after)[0];
}

export function rewrite(slots: Slot[], after: number): Slot | undefined {
  return slots.find((slot) => slot.free && slot.start >= after);
}
