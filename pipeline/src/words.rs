//! Counts in sentences.

/// As in "1 input" and "12,400 inputs".
pub fn counted(count: u64, noun: &str) -> String {
    let digits: Vec<char> = count.to_string().chars().collect();
    let groups: Vec<String> = digits.rchunks(3).rev().map(String::from_iter).collect();
    format!("{} {noun}{}", groups.join(","), if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::counted;

    #[test]
    fn groups_digits_and_agrees_in_number() {
        let said = [0, 1, 999, 1_000, 1_234_567].map(|count| counted(count, "input"));
        assert_eq!(said, ["0 inputs", "1 input", "999 inputs", "1,000 inputs", "1,234,567 inputs"]);
    }
}
