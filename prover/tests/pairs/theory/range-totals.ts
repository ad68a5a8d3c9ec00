export interface DayRange {
  from: number;
  to: number;
}

/** @faithful-assume dailyUnits.every((u) => Number.isInteger(u) && Math.abs(u) <= 1e6) && ranges.every((r) => Number.isInteger(r.from) && Number.isInteger(r.to) && 0 <= r.from && r.from <= r.to && r.to < dailyUnits.length) */
export function original(dailyUnits: number[], ranges: DayRange[]): number[] {
  return ranges.map(({ from, to }) => {
    let total = 0;
    for (let day = from; day <= to; day++) {
      total += dailyUnits[day];
    }
    return total;
  });
}

export function rewrite(dailyUnits: number[], ranges: DayRange[]): number[] {
  const prefix = new Float64Array(dailyUnits.length + 1);
  for (let day = 0; day < dailyUnits.length; day++) {
    prefix[day + 1] = prefix[day] + dailyUnits[day];
  }
  return ranges.map(({ from, to }) => prefix[to + 1] - prefix[from]);
}
