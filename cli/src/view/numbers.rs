//! Quantities for people.

pub fn duration(nanoseconds: f64) -> String {
    let (value, unit) = [(1e9, "s"), (1e6, "ms"), (1e3, "µs")]
        .into_iter()
        .find(|(scale, _)| nanoseconds >= *scale)
        .map_or((nanoseconds, "ns"), |(scale, unit)| (nanoseconds / scale, unit));
    format!("{value:.*} {unit}", usize::from(value < 100.0))
}

pub fn bytes(bytes: u64) -> String {
    let megabytes = bytes as f64 / 1e6;
    if megabytes < 1000.0 { format!("{megabytes:.0} MB") } else { format!("{:.1} GB", megabytes / 1000.0) }
}
