use faithful_translate::{Unit, confined};

const ORIGINAL: &str = "const T = [2, 1];
function only(x: number) { return x }
function shared(x: number) { return Math.abs(x) }
export function f(x: number) { return only(shared(x)) + T[0] }
export const g = () => shared(T[1]);
export class C { a = 1; m() { return this.a } n() { return 2 } }
";

fn check(function: &str, edits: &[(&str, &str)]) -> Result<(), String> {
    let patched = edits.iter().fold(ORIGINAL.to_string(), |text, (from, to)| text.replacen(from, to, 1));
    assert_ne!(patched, ORIGINAL);
    let [original, rewrite] = [ORIGINAL, &patched].map(|text| Unit::from_text("a.ts", text, function).unwrap());
    confined(&original, &rewrite).map_err(|overreach| overreach.message)
}

#[test]
fn a_patch_may_change_the_target_and_what_is_private_to_it() {
    assert_eq!(
        check(
            "f",
            &[("export function f", "const S = new Set(T);\n/** Why. */\nexport function f"), ("T[0]", "S.size")]
        ),
        Ok(())
    );
    assert_eq!(check("f", &[("return x }", "return x + 0 }")]), Ok(()));
    assert_eq!(check("f", &[("function only(x: number) { return x }", ""), ("only(", "(")]), Ok(()));
    assert_eq!(check("f", &[("function f(x: number) {", "const f = (x: number) => {")]), Ok(()));
    assert_eq!(check("C.m", &[("m() { return this.a", "/** Why. */ m() { return +this.a")]), Ok(()));
}

#[test]
fn a_patch_may_do_nothing_else() {
    let refuses = |function, edits: &[_], cause| {
        assert!(check(function, edits).is_err_and(|message| message.contains(cause)), "{edits:?}")
    };
    refuses("f", &[("Math.abs(x)", "x")], "`shared`");
    refuses("f", &[("[2, 1]", "[2, 3]")], "`T`");
    refuses("f", &[("export function f", "function f")], "`f`");
    refuses("f", &[("export const g", "T.pop();\nexport const g")], "adds");
    refuses("f", &[("export const g", "export const h = 1;\nexport const g")], "adds");
    refuses("f", &[("export const g", "const Math = 1;\nexport const g")], "`Math`");
    refuses("f", &[("export const g", "const sent = fetch('');\nexport const g")], "does not use it");
    refuses(
        "f",
        &[("export const g", "const S = T.sort();\nexport const g"), ("T[0]", "S[1]")],
        "changes an existing value",
    );
    refuses("C.m", &[("return 2", "return 3")], "`C`");
    refuses("C.m", &[("a = 1", "a = 2")], "`C`");
}
