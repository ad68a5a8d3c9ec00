//! Plausible rewrites that are wrong on few inputs. Each paragraph of `traps.txt` has four lines: a title, the parameters
//! with each assumption after a `where`, the original's body and the rewrite's.

use faithful_difftest::Verdict;
use itertools::Itertools;

use crate::case;

#[test]
fn each_is_caught() {
    let missed = include_str!("traps.txt").split("\n\n").filter_map(|trap| {
        let (title, head, original, rewrite) = trap.lines().collect_tuple().unwrap();
        let parts: Vec<_> = head.split(" where ").collect();
        let verdict = case(parts[0], original, rewrite).assuming(&parts[1..]).verdict();
        (!matches!(verdict, Verdict::Differ(_))).then_some(title)
    });
    assert_eq!(missed.collect_vec(), [""; 0]);
}
