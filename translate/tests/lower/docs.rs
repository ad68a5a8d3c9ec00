//! The tables in `docs/subset.md` come from the code. With `FAITHFUL_UPDATE_DOCS=1`, this test writes them.

use std::{collections::BTreeMap, env, fs};

use faithful_translate::lower::{Code, builtins};

const PAGE: &str = "../docs/subset.md";

fn refusal_table() -> String {
    let row = |code: &Code| {
        let (name, meaning, help) = code.describe();
        format!("| `{name}` | {meaning} | {help} |\n")
    };
    format!("| Code | What is refused | What to do |\n|---|---|---|\n{}", Code::ALL.iter().map(row).collect::<String>())
}

fn builtin_table() -> String {
    let mut rows = BTreeMap::<String, [Vec<String>; 2]>::new();
    for (name, &is_modelled) in builtins() {
        let (owner, member) = match (name.split_once('#'), name.split_once('.')) {
            (Some(("List", method)), _) => ("`Array` and `TypedArray` methods".into(), method),
            (Some(("Exotic", method)), _) => ("`Date` methods".into(), method),
            (Some((class, method)), _) => (format!("`{class}` methods"), method),
            _ if name.starts_with("new ") => ("constructors".into(), &**name),
            (_, Some((class, function))) => (format!("`{class}`"), function),
            _ => ("globals".into(), &**name),
        };
        rows.entry(owner).or_default()[usize::from(!is_modelled)].push(format!("`{member}`"));
    }
    let row = |(owner, [modelled, opaque]): (String, [Vec<String>; 2])| {
        format!("| {owner} | {} | {} |\n", modelled.join(" "), opaque.join(" "))
    };
    format!("| | Modelled | Opaque |\n|---|---|---|\n{}", rows.into_iter().map(row).collect::<String>())
}

#[test]
fn the_tables_in_the_docs_are_current() {
    let page = fs::read_to_string(PAGE).unwrap().replace("\r\n", "\n");
    let mut current = page.clone();
    for (name, table) in [("built-ins", builtin_table()), ("refusals", refusal_table())] {
        let start = format!("<!-- generated: {name} -->\n");
        let (before, rest) = current.split_once(&start).unwrap();
        current = format!("{before}{start}{table}{}", &rest[rest.find("<!-- end -->").unwrap()..]);
    }
    if env::var_os("FAITHFUL_UPDATE_DOCS").is_some() {
        fs::write(PAGE, current).unwrap();
    } else {
        assert!(page == current, "run this test with FAITHFUL_UPDATE_DOCS=1 to bring docs/subset.md up to date");
    }
}
