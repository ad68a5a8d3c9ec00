const isWeekend = (epochDay: number): boolean => {
  const weekday = (epochDay + 4) % 7;
  return weekday === 0 || weekday === 6;
};

/** @faithful-assume [startDay, endDay].every((d) => Number.isInteger(d) && d >= 0 && d <= 1e8) */
export function original(startDay: number, endDay: number): number {
  let count = 0;
  for (let day = startDay; day < endDay; day++) {
    if (!isWeekend(day)) count++;
  }
  return count;
}
// Weekdays from Monday 1969-12-29 up to, but not including, epochDay.
function weekdaysBefore(epochDay: number): number {
  const days = epochDay + 3;
  return Math.floor(days / 7) * 5 + Math.min(days % 7, 5);
}

export function rewrite(startDay: number, endDay: number): number {
  return startDay < endDay ? weekdaysBefore(endDay) - weekdaysBefore(startDay) : 0;
}
