//! Applies rules one place at a time, parsing the text again after each, until none applies.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;

use faithful_ir::{Assumptions, Hint};
use faithful_translate::syntax::{Declared, EachIdent, Source, declared_functions};
use swc_common::Spanned;
use swc_ecma_ast::Ident;
use swc_ecma_visit::VisitWith;

use crate::code::{Code, Node, Scopes, Setting};
use crate::patch::Patch;
use crate::rules::{Editable, Rule, TIERS};
use crate::{Types, prepare};

/// Above what one function needs; it only ends a search that rules would keep going between them.
const MAX_STEPS: usize = 24;
/// How many preparing moves may come before a rule, and how many are tried at each.
const MOVE_DEPTH: usize = 3;
pub const MOVE_BREADTH: usize = 6;

/// A version of the file.
#[derive(Clone, Default)]
pub struct Draft {
    pub text: String,
    /// The edits of each step so far, as old ranges and new lengths.
    moves: Vec<Vec<(Range<usize>, usize)>>,
    pub rules: Vec<&'static Rule>,
    pub hints: Vec<Hint>,
}

impl Draft {
    fn new(text: &str) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    fn after<'a>(&self, code: &Code<'a>, mut patch: Patch<'a>, rule: Option<&'static Rule>) -> Self {
        let mut next = self.clone();
        next.hints.append(&mut patch.hints);
        next.hints.dedup();
        next.rules.extend(rule);
        let patched = code.apply(patch);
        next.moves.push(patched.moves);
        Self { text: patched.text, ..next }
    }

    /// Where `range` was in the original, unless an edit made or touched it.
    fn original(&self, range: Range<usize>) -> Option<Range<usize>> {
        self.moves.iter().rev().try_fold(range, |range, moves| {
            let (mut added, mut removed) = (0, 0);
            for (old, length) in moves {
                let start = old.start + added - removed;
                if range.end <= start {
                    break;
                }
                if range.start < start + length || range.start < start {
                    return None;
                }
                (added, removed) = (added + length, removed + old.len());
            }
            Some(range.start + removed - added..range.end + removed - added)
        })
    }
}

/// The compiler's answers, each asked for once.
pub struct Oracle<'t> {
    types: &'t mut dyn Types,
    known: HashMap<Range<usize>, Option<String>>,
}

impl<'t> Oracle<'t> {
    pub fn new(types: &'t mut dyn Types) -> RefCell<Self> {
        RefCell::new(Self { types, known: HashMap::new() })
    }

    fn at(&mut self, range: Range<usize>) -> Option<String> {
        self.known.entry(range.clone()).or_insert_with(|| self.types.at(range)).clone()
    }
}

#[derive(Clone, Copy)]
pub struct Search<'s, 't> {
    pub file: &'s str,
    pub function: &'s str,
    pub assumptions: &'s Assumptions,
    pub oracle: &'s RefCell<Oracle<'t>>,
    pub linked: Option<&'s Scopes<'s>>,
    /// The one rule to use, if not all.
    pub only: Option<&'static str>,
    pub alternative: bool,
}

impl Search<'_, '_> {
    /// Each version on the way, the most rewritten last.
    pub fn run(&self, text: &str) -> Vec<Draft> {
        let next = |draft: &Draft| TIERS.iter().find_map(|tier| self.step(draft, tier, MOVE_DEPTH));
        let parses = |draft: &Draft| Source::parse(self.file, &draft.text).is_ok();
        std::iter::successors(Some(Draft::new(text)), |draft| next(draft).filter(parses))
            .skip(1)
            .take(MAX_STEPS)
            .collect()
    }

    fn step(&self, draft: &Draft, tier: &'static [Rule], depth: usize) -> Option<Draft> {
        let source = Source::parse(self.file, &draft.text).ok()?;
        let compiler = |range| self.oracle.borrow_mut().at(draft.original(range)?);
        let code =
            Code::new(&source, Setting { assumptions: self.assumptions, compiler: &compiler, linked: self.linked });
        let functions = declared_functions(&source);
        let editable =
            editable(&code, functions.iter().find(|function| function.name == self.function)?, self.alternative)?;
        self.step_in(draft, &code, &editable, tier, depth)
    }

    fn step_in<'a>(
        &self,
        draft: &Draft,
        code: &Code<'a>,
        editable: &Editable<'a>,
        tier: &'static [Rule],
        depth: usize,
    ) -> Option<Draft> {
        let mut rules = tier.iter().filter(|rule| self.only.is_none_or(|only| only == rule.name));
        if let Some((rule, patch)) = rules.find_map(|rule| Some((rule, (rule.apply)(code, editable)?))) {
            return Some(draft.after(code, patch, Some(rule)));
        }
        let depth = depth.checked_sub(1)?;
        let moved: Vec<_> = prepare::moves(code, editable)
            .into_iter()
            .take(MOVE_BREADTH)
            .map(|patch| draft.after(code, patch, None))
            .collect();
        // The fewest moves that work, so that the patch holds none that was not needed.
        (0..=depth).find_map(|further| moved.iter().find_map(|moved| self.step(moved, tier, further)))
    }
}

/// The target, and the private top-level functions that nothing but editable code uses.
pub fn editable<'a>(code: &Code<'a>, target: &Declared<'a>, alternative: bool) -> Option<Editable<'a>> {
    let mut functions = vec![Node::Function(target.code?)];
    let body = &code.source.module.body;
    let mut helpers = code.with_helpers(&functions);
    helpers.retain(|helper| *helper != functions[0] && code.tree.enclosing_function(*helper).is_none());
    let is_private = |helper: &Node<'a>, functions: &[Node<'a>]| {
        let Some(item) =
            code.item(helper.span()).filter(|item| item.is_stmt() && body.iter().any(|other| other.is_module_decl()))
        else {
            return false;
        };
        let is_helper = |found: &Ident| {
            code.binding(&found.to_id())
                .is_some_and(|binding| found.ctxt == code.source.scope() && item.span().contains(binding.ident.span))
        };
        let mut is_shared = false;
        body.visit_with(&mut EachIdent(|found: &Ident| {
            is_shared |= is_helper(found)
                && !item.span().contains(found.span)
                && !functions.iter().any(|function| function.span().contains(found.span));
        }));
        !is_shared
    };
    while let Some(at) = helpers.iter().position(|helper| is_private(helper, &functions)) {
        functions.push(helpers.remove(at));
    }
    let mut nodes: Vec<_> = functions.iter().flat_map(|&function| code.tree.inside(function)).collect();
    let kept: Vec<_> = nodes.iter().filter(|node| code.is_fallback(**node)).map(|node| node.span()).collect();
    nodes.retain(|node| !kept.iter().any(|block| block.contains(node.span())));
    Some(Editable { functions, nodes, alternative })
}
