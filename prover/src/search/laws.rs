//! Theorems about one loop that follow from the form of its step. Lean checks each like any other.

use std::collections::BTreeSet;

use faithful_ir::{
    Kind, Named,
    Primitive::{self, *},
    Sort,
};
use itertools::Itertools;

use super::updates::Update;
use crate::{
    emit::{
        loops::{LoopText, names},
        syntax::{Printer, kind, projection},
    },
    model::{Functions, LoopId, Node, Op, Outcome, Term, Terms},
};

/// A number says which variable of the state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Law {
    /// On no items, and on one more.
    Unfold,
    /// On one list and then another. The step must ignore the index.
    Append,
    /// Once it has been left.
    Left,
    /// A flag that is clear in the end was clear all along.
    Clear(usize),
    /// If it is left on a prefix, it ends there on the whole list.
    Stays,
    /// What a list, a text or a count started with can be added afterwards instead.
    Accumulates(usize),
    /// A loop that counts down from this parameter, on one more item.
    Backward(usize),
    /// A list on a prefix is a prefix of that list in the end.
    Grows(usize),
    /// A list gains at most one item in a step, so its indices are exact.
    Short(usize),
    /// The keys of an object or a map stay distinct.
    Distinct(usize),
    /// The loop is a `map`, so its result can be read by position.
    Maps,
    /// A slice of the result of a `map` is the `map` of that slice.
    Slices,
    /// A search is blind to a write that leaves alone what it looks at.
    Rescans,
    /// The keys of a map are all strings, or all numbers.
    KeysOf(usize, Kind),
    /// The loop walks over a map and updates each value.
    Updates,
    /// A loop without a list ends as its twin does on any list that is long enough.
    Settles,
    /// A loop without a list ends as its twin does on a list by whose end that is over.
    Follows,
}

pub type Laws = BTreeSet<(LoopId, Law)>;

/// Those that the programs call for, whatever the plan. Each takes time to state.
pub fn evident(functions: &Functions) -> Laws {
    let terms = &functions.terms;
    let nodes = functions.nodes();
    let joined = nodes.iter().any(|node| matches!(node.op, Op::Apply(Reverse | Append)));
    let reversed = nodes.iter().any(|node| node.op == Op::Apply(Reverse));
    let is_length = |&term: &Term| terms.node(term).op == Op::Apply(Length);
    let indexed = nodes.iter().any(|node| match node.op {
        Op::Apply(At | HasIndex | SetAt | Take | Drop) => !terms.is_literal(node.operands[1]),
        Op::Apply(Add | Sub) => node.operands.iter().any(is_length),
        Op::Apply(NumEq | Lt | Le) => node.operands.iter().all(is_length),
        _ => false,
    });
    let never_throws = functions.model.named.contains(&Named::NoThrow).then(|| &functions.outcomes[0]);
    let assumed =
        terms.loops(&functions.precondition.iter().chain(never_throws).flat_map(Outcome::parts).collect_vec());
    let is_slice = |node: &Node| matches!(node.op, Op::Apply(Take | Drop));
    let slices_result = |id| {
        nodes.iter().any(|node| is_slice(node) && terms.part_of(node.operands[0]).is_some_and(|(it, _)| it.id == id))
    };
    let reads_slice = |id| {
        let mut runs = nodes.iter().filter(|node| node.op == Op::Run(id));
        runs.any(|run| run.operands.last().is_some_and(|&list| is_slice(&terms.node(list))))
    };
    let mut laws = Laws::new();
    for id in functions.loops() {
        let definition = terms.definition(id);
        if !definition.over_list {
            continue;
        }
        let mut add = |law, wanted: bool| laws.extend(wanted.then_some((id, law)));
        add(Law::Unfold, true);
        add(Law::Append, joined && !terms.reads(id, definition.step.len() + 1));
        if let Some(slot) = terms.countdown(id) {
            add(Law::Backward(slot), reversed);
        }
        for law in [Law::Maps, Law::Slices] {
            add(law, terms.mapping(id).is_some() && slices_result(id) && reads_slice(id));
        }
        add(Law::Left, joined && definition.flags > 0);
        for part in 0..definition.step.len() {
            add(Law::Clear(part), part < definition.flags && assumed.contains(&id));
            add(Law::Accumulates(part), reversed && terms.accumulation(id, part).is_some());
            add(Law::Short(part), indexed && terms.growth(id, part, definition.step[part]) == Some(1));
        }
    }
    laws
}

impl Functions<'_> {
    /// Every subterm of the programs, those in loops included.
    pub(super) fn nodes(&self) -> Vec<std::rc::Rc<Node>> {
        let mut roots = self.outcomes.iter().flat_map(Outcome::parts).collect_vec();
        roots.extend(self.loops().into_iter().flat_map(|id| self.terms.definition(id).step.clone()));
        self.terms.below(&roots).into_iter().map(|term| self.terms.node(term)).collect()
    }
}

impl Terms {
    /// Whether the term is a variable of the loop's state. The item and the index come after the last.
    pub(super) fn is_variable(&self, id: LoopId, part: usize, term: Term) -> bool {
        self.node(term).op == Op::Local(self.definition(id).parameters.len() + part)
    }

    fn reads(&self, id: LoopId, part: usize) -> bool {
        self.below(&self.definition(id).step).into_iter().any(|term| self.is_variable(id, part, term))
    }

    /// If the step adds to the variable in one way and never looks at it, the operation and the variable's side.
    fn accumulation(&self, id: LoopId, part: usize) -> Option<(Primitive, usize)> {
        let step = &self.definition(id).step;
        let tainted = self.containing(step, |term| self.is_variable(id, part, term));
        let mut ways = Vec::new();
        for node in tainted.iter().map(|&term| self.node(term)) {
            let reads = node.operands.iter().map(|operand| tainted.contains(operand)).collect_vec();
            match (&node.op, &reads[..]) {
                (Op::Local(_), _) | (Op::If, [false, true, true]) => {}
                (Op::Apply(Add), [true, false]) if node.operands[1] == self.num(1.0) => ways.push((Add, 0)),
                (&Op::Apply(way @ (Push | StrAppend)), [true, false]) => ways.push((way, 0)),
                (&Op::Apply(way @ (Append | StrAppend)), [false, true]) => ways.push((way, 1)),
                _ => return None,
            }
        }
        ways.into_iter().all_equal_value().ok()
    }

    /// The parameter that the loop subtracts its index from, if it has no other use for either.
    pub(super) fn countdown(&self, id: LoopId) -> Option<usize> {
        let definition = self.definition(id);
        let index = |&term: &Term| self.is_variable(id, definition.step.len() + 1, term);
        let nodes = self.below(&definition.step).into_iter().map(|term| self.node(term)).collect_vec();
        let difference = nodes.iter().filter(|node| node.operands.iter().any(index)).exactly_one().ok()?;
        let last = *difference.operands.first().filter(|_| difference.op == Op::Apply(Sub))?;
        let Op::Local(slot) = self.node(last).op else { return None };
        let uses = nodes.iter().filter(|node| node.operands.contains(&last)).count();
        (slot < definition.parameters.len() && uses == 1).then_some(slot)
    }

    /// How many more items than the variable `list` may have.
    fn growth(&self, id: LoopId, part: usize, list: Term) -> Option<usize> {
        let (node, of) = (self.node(list), |list| self.growth(id, part, list));
        match (&node.op, &node.operands[..]) {
            (Op::Apply(Push | SetAdd), &[list, _]) => Some(of(list)? + 1),
            (Op::Apply(SetAt | Take | Drop), &[list, ..]) => of(list),
            (Op::If, &[_, yes, no]) => Some(of(yes)?.max(of(no)?)),
            _ => self.is_variable(id, part, list).then_some(0),
        }
    }

    /// If the loop is a `map` that ignores the index, what it makes of the item.
    pub(super) fn mapping(&self, id: LoopId) -> Option<Term> {
        let definition = self.definition(id);
        let node = self.node(*definition.step.iter().exactly_one().ok()?);
        let (Op::Apply(Push), &[list, image]) = (&node.op, &node.operands[..]) else { return None };
        let looks_back = self.below(&[image]).into_iter().any(|term| self.is_variable(id, 0, term));
        (self.is_variable(id, 0, list) && !looks_back && !self.reads(id, 2)).then_some(image)
    }
}

/// The theorem, and when `grind` is to apply it.
pub fn state(printer: &Printer, id: LoopId, law: Law) -> String {
    let text = LoopText::new(printer, id);
    let (name, binders, tuple) = (&text.name, text.binders(), text.tuple());
    let variables = || text.state.iter().map(|(name, _)| name.clone());
    let starting = |part: usize, value: &str| {
        text.call("", variables().enumerate().map(|(other, name)| if other == part { value.into() } else { name }))
    };
    let (run, start) = (text.call("", variables()), format!("({})", names(&text.state, ", ")));
    let (so_far, of) = (format!("({run} xs)"), |part| projection(part, text.state.len()));
    let twin = format!("({} ticks)", run.replacen(name, &text.ticking, 1));
    let by_step = format!("(by grind [{name}.step])");
    let unlisted = format!("reached {start} (fun s => {}) (fun s => {}) {by_step}", text.over("s"), text.step("s"));

    let theorem = |title: &str, more: &str, claim: String, proof: &str| {
        format!("theorem {name}.{title} {binders}{more} :\n    {claim} :=\n  {proof}\n")
    };
    let rule = |title: &str, more: &str, claim, proof: &str| {
        theorem(title, more, claim, proof) + &format!("attribute [grind =] {name}.{title}\n")
    };
    let on = |title: &str, pattern: String| format!("grind_pattern {name}.{title} => {pattern}\n");
    let locals =
        text.parameters.iter().chain(&text.state).chain(&text.bound).map(|(name, _)| name.clone()).collect_vec();
    let function = |body: Term, item: &str| {
        let (bindings, result) = printer.print(&[body], &locals);
        format!("(fun {item} : Val => {})", [bindings, result].concat().join("; "))
    };
    let (list, prefix) = (" (xs : Items)", " (seen xs : Items) (h : Prefix seen xs)");
    // For a `map` the start is no variable, and `grind` could not guess one.
    let map = || {
        let function = printer.terms.mapping(id).map(|image| function(image, &text.bound[0].0)).unwrap_or_default();
        let binders = binders.replace(&format!(" ({} : Items)", text.state[0].0), list);
        (function, format!("({} xs)", starting(0, "noItems")), binders)
    };
    match law {
        Law::Unfold => {
            let next = format!("{run} (push xs x) = {} x (Num.ofNat (size xs))", text.step(&so_far));
            rule("on_noItems", "", format!("{run} noItems = {start}"), "by rfl")
                + &rule("on_push", " (xs : Items) (x : Val)", next, "each_push")
                + &format!("attribute [grind =] {name}.step.eq_1\n")
        }
        Law::Append => {
            let claim = format!("{run} (append xs ys) = {} ys", text.call("", text.parts(&so_far)));
            let proof = format!("each_append {start} fun s x => {} x Num.nan", text.step("s"));
            rule("on_append", " (xs ys : Items)", claim, &proof)
        }
        Law::Left => {
            let left = format!("{list} (h : ({}) = true)", variables().take(text.flags).join(" || "));
            rule("on_left", &left, format!("{run} xs = {start}"), &format!("each_left fun _ _ => {by_step}"))
        }
        Law::Clear(flag) => {
            let (title, part) = (format!("clear{flag}"), of(flag));
            let claim = format!("{so_far}{part} = false → ({run} seen){part} = false");
            theorem(&title, prefix, claim, &format!("each_clear (fun s : {tuple} => s{part}) {by_step} h"))
                + &on(&title, format!("Prefix seen xs, {run} xs"))
        }
        Law::Stays => {
            let claim = format!("({}) = true → {run} xs = {run} seen", text.over(&format!("({run} seen)")));
            let proof = format!("each_stays (fun s : {tuple} => {}) {by_step} h", text.over("s"));
            theorem("stays", prefix, claim, &proof) + &on("stays", format!("Prefix seen xs, {run} xs"))
        }
        Law::Accumulates(part) => {
            let (title, own) = (format!("accumulates{part}"), &text.state[part].0);
            // A start of the form that a step leaves, a plainer one, and the result from that of the plainer one.
            let (more, first, plain, result) = match printer.terms.accumulation(id, part) {
                Some((Push, _)) => (" (y : Val)", "push # y", "noItems", "append (push # y) @"),
                Some((Append, _)) => (" (y : Items)", "append y #", "noItems", "append @ (append y #)"),
                Some((StrAppend, 0)) => (" (y : Str)", "strAppend # y", "[]", "strAppend (strAppend # y) @"),
                Some((StrAppend, _)) => (" (y : Str)", "strAppend y #", "[]", "strAppend @ (strAppend y #)"),
                _ => ("", "Num.add # (Num.ofNat 1)", "#", "Num.add @ (Num.ofNat 1)"),
            };
            let [first, plain, result] = [first, plain, result].map(|form| format!("({})", form.replace('#', own)));
            let afresh = format!("({} xs)", starting(part, &plain));
            let adjusted =
                |(other, value): (_, String)| if other == part { result.replace('@', &value) } else { value };
            let (run, last) = (starting(part, &first), text.parts(&afresh).enumerate().map(adjusted).join(", "));
            let proof = format!("by js_accumulates xs [{name}.on_noItems, {name}.on_push, {name}.step]");
            theorem(&title, &format!("{more}{list}"), format!("{run} xs = ({last})"), &proof)
                + &on(&title, format!("{run} xs"))
        }
        Law::Backward(slot) => {
            let last = &text.parameters[slot].0;
            let from =
                |call: &str, value: &str| call.split(' ').map(|word| if word == last { value } else { word }).join(" ");
            let end = |list: &str| format!("(Num.sub (Num.ofNat (size {list})) (Num.ofNat 1))");
            let whole = format!("{} (reverse (push xs x))", from(&run, &end("(push xs x)")));
            let first =
                format!("({} x (Num.ofNat 0))", from(&text.call(".step", variables()), "(Num.ofNat (size xs))"));
            let rest = from(&text.call("", text.parts("§")), &end("xs")).replace('§', &first);
            let binders = binders.replace(&format!(" ({last} : Num)"), "");
            format!(
                "theorem {name}.backward {binders}{list} (x : Val) (h : size xs < 9007199254740992) :\n    \
                 {whole} = {rest} (reverse xs) :=\n  \
                 each_backward xs x {start} (fun {last} s => {}) (by intros; simp only [{name}.step, Num.sub_zero]) h\n",
                text.step("s")
            ) + &on("backward", whole)
        }
        Law::Grows(part) => {
            let (title, [early, late]) =
                (format!("grows{part}"), ["seen", "xs"].map(|list| format!("({run} {list}){}", of(part))));
            let adds = format!("(by grind [{name}.step, Prefix.refl, Prefix.push])");
            let proof = format!("each_grows (fun s : {tuple} => s{}) {adds} h", of(part));
            theorem(&title, prefix, format!("Prefix {early} {late} ∧ size {early} ≤ size {late}"), &proof)
                + &on(&title, format!("Prefix seen xs, {run} xs"))
        }
        Law::Short(part) => {
            let (title, length) = (format!("short{part}"), format!("size {so_far}{}", of(part)));
            let claim = format!("{length} ≤ size {} + size xs", text.state[part].0);
            let proof = format!("each_short xs (fun s : {tuple} => s{}) (by intros; js_close)", of(part));
            theorem(&title, list, claim, &proof) + &on(&title, length)
        }
        Law::Distinct(part) => {
            let (title, (first, sort)) = (format!("distinct{part}"), &text.state[part]);
            let keys = if *sort == Sort::Fields { "fieldKeys" } else { "mapKeys" };
            let distinct = |collection: &str| format!("distinctKeys ({keys} {collection})");
            let last = distinct(&format!("{so_far}{}", of(part)));
            let kept = distinct(&format!("s{}", of(part)));
            let proof = format!("each_keeps (fun s : {tuple} => {kept} = true) (by intros; js_close)");
            theorem(&title, list, format!("{} = true → {last} = true", distinct(first)), &proof) + &on(&title, last)
        }
        Law::Slices => {
            let (function, mapped, binders) = map();
            let slice = |cut| format!("{cut} {mapped} n = {} ({cut} xs n)", starting(0, "noItems"));
            let claim = format!("{} ∧ {}", slice("take"), slice("drop"));
            format!("theorem {name}.slices {binders} (n : Num) :\n    {claim} :=\n  slices_map xs n {function}\n")
                + &on("slices", format!("take {mapped} n"))
                + &on("slices", format!("drop {mapped} n"))
        }
        Law::Maps => {
            let (function, mapped, binders) = map();
            let written = format!("{} (setAt xs n v)", starting(0, "noItems"));
            format!(
                "theorem {name}.on_size {binders} : size {mapped} = size xs :=\n  size_map xs {function}\n\
                 theorem {name}.on_index {binders} (n : Num) : hasIndex {mapped} n = hasIndex xs n ∧\n    \
                 (hasIndex xs n = true → itemAt {mapped} n = {function} (itemAt xs n)) :=\n  itemAt_map xs n {function}\n"
            ) + &format!(
                "theorem {name}.on_setAt {binders} (n : Num) (v : Val) :\n    \
                 {written} = setAt {mapped} n ({function} v) :=\n  setAt_map xs v n {function}\n"
            ) + &on("on_setAt", written)
                + &on("on_size", mapped.clone())
                + &on("on_index", format!("itemAt {mapped} n"))
                + &on("on_index", format!("hasIndex {mapped} n"))
        }
        Law::Rescans => {
            let (views, item) = (printer.terms.views(id), &text.bound[0].0);
            let alike =
                views.iter().map(|&view| format!("{0} v = {0} (itemAt xs n) → ", function(view, item))).join("");
            let written = format!("{run} (setAt xs n v)");
            let proof = format!("by intros; exact each_setAt xs v n (by grind [{name}.step])");
            theorem("rescans", " (xs : Items) (n : Num) (v : Val)", format!("{alike}{written} = {run} xs"), &proof)
                + &on("rescans", written)
        }
        Law::KeysOf(part, of_kind) => {
            let (title, typed) =
                (format!("keys{part}"), |map: &str| format!("KeysOf {} (mapKeys {map})", kind(of_kind)));
            let (last, kept) = (typed(&format!("{so_far}{}", of(part))), typed(&format!("s{}", of(part))));
            let proof = format!("each_keeps (fun s : {tuple} => {kept}) (by intros; js_close)");
            theorem(&title, list, format!("{} → {last}", typed(&text.state[part].0)), &proof) + &on(&title, last)
        }
        Law::Updates => {
            let Some(Update { kind: of_kind, value }) = printer.terms.update(id) else { return String::new() };
            let (map, change) = (&text.state[0].0, function(value, &text.bound[0].0));
            let (updated, keys) = (format!("({run} (mapPairs {map}))"), format!("(mapKeys {map})"));
            let given = format!(" (distinct : distinctKeys {keys} = true) (typed : KeysOf {} {keys})", kind(of_kind));
            let naming =
                if of_kind == Kind::Str { "Val.str (asStr k)) # str_asStr" } else { "Val.num (asNum k)) # num_asNum" };
            let lemma = format!("(each_updates {map} _ (fun k => {} distinct typed)", naming.replace('#', &change));
            let found = format!("lookup {map} key");
            let value = format!("lookup {updated} key = if hasKey {keys} key then {change} ({found}) else {found}");
            theorem("keeps_keys", &given, format!("mapKeys {updated} = {keys}"), &format!("{lemma}.1"))
                + &theorem("updates", &format!(" (key : Key){given}"), value, &format!("{lemma}.2 key"))
                + &on("keeps_keys", updated.clone())
                + &on("updates", format!("lookup {updated} key"))
        }
        Law::Settles => {
            let (over, ended) = (text.over(&twin), format!("({run} reached)"));
            let claim = format!(
                "∃ n, ∀ ticks, n ≤ size ticks → reached = true → \
                 {ended}.1 = (!({over})) ∧ (({over}) = true → {ended}.2 = {twin})"
            );
            theorem("settles", " (reached : Bool)", claim, &format!("loop_settles {unlisted}"))
        }
        Law::Follows => {
            let claim = format!("reached = true → ({}) = true → {run} reached = (false, {twin})", text.over(&twin));
            theorem("follows", " (reached : Bool) (ticks : Items)", claim, &format!("loop_follows {unlisted} ticks"))
        }
    }
}
