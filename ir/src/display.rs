//! Programs and values as text, for people.

use std::fmt::{self, Display, Formatter};

use crate::{Contents, Ending, Expr, Kind, Origin, Program, Stmt, Value, Var};

fn separated(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// Input objects carry their number, as in `#2[1, 2]`.
impl Display for Value {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let object = match self {
            Self::Undefined => return f.write_str("undefined"),
            Self::Null => return f.write_str("null"),
            Self::Hole => return f.write_str("<hole>"),
            Self::Bool(value) => return write!(f, "{value}"),
            Self::Num(value) => return write!(f, "{value}"),
            Self::BigInt(value) => return write!(f, "{value}n"),
            Self::Str(value) => return write!(f, "{value}"),
            Self::Inherited(name) => return write!(f, "Object.prototype[{name}]"),
            Self::Object(object) => object,
        };
        if let Origin::Input(id) = object.origin {
            write!(f, "#{id}")?;
        }
        match object.kind {
            Kind::Array | Kind::Object => {}
            Kind::Typed(element) => f.write_str(&element.class())?,
            kind => write!(f, "{kind:?}")?,
        }
        match &object.contents {
            Contents::Items(items) => write!(f, "[{}]", separated(items)),
            Contents::Fields(fields) => write!(f, "{{{}}}", separated(fields.iter().map(|(k, v)| format!("{k}: {v}")))),
            Contents::Entries(all) => write!(f, "{{{}}}", separated(all.iter().map(|(k, v)| format!("{k} => {v}")))),
            Contents::Hidden => Ok(()),
        }
    }
}

impl Display for Ending {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Return(value) => write!(f, "return {value}"),
            Self::Throw(value) => write!(f, "throw {value}"),
        }
    }
}

impl Display for Program {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "function({})", separated(self.parameters.iter().map(|&var| self.name(var))))?;
        if !self.observed.is_empty() {
            write!(f, " observing({})", separated(self.observed.iter().map(|&var| self.name(var))))?;
        }
        writeln!(f)?;
        self.write_block(f, &self.body, 1)
    }
}

impl Program {
    fn name(&self, var: Var) -> String {
        format!("{}.{}", self.variables[var.0].name, var.0)
    }

    fn show(&self, expr: &Expr) -> String {
        let operands = separated(expr.operands().iter().map(|operand| self.show(operand)));
        match expr {
            Expr::Var(var) => self.name(*var),
            Expr::Bool(value) => value.to_string(),
            Expr::Num(value) => value.to_string(),
            Expr::Str(value) => value.to_string(),
            Expr::Undefined => "undefined".into(),
            Expr::Null => "null".into(),
            Expr::Hole => "hole".into(),
            Expr::Apply(primitive, _) => format!("{primitive:?}({operands})"),
            Expr::If(_) => format!("If({operands})"),
            Expr::Opaque(id, _) => format!("opaque{}({operands})", id.0),
            Expr::Throws(id, _) => format!("throws{}({operands})", id.0),
        }
    }

    fn write_block(&self, f: &mut Formatter<'_>, block: &[Stmt], depth: usize) -> fmt::Result {
        let indent = "  ".repeat(depth);
        for stmt in block {
            let (head, body): (String, &[Stmt]) = match stmt {
                Stmt::Assign(var, expr) => (format!("{} = {}", self.name(*var), self.show(expr)), &[]),
                Stmt::If(condition, yes, _) => (format!("if {}", self.show(condition)), yes),
                Stmt::Block(label, body) => (format!("block {}", label.0), body),
                Stmt::Break(label) => (format!("break {}", label.0), &[]),
                Stmt::Each { item, index, list, body, .. } => {
                    (format!("each {}, {} of {}", self.name(*item), self.name(*index), self.show(list)), body)
                }
                Stmt::Loop { body, .. } => ("loop".into(), body),
                Stmt::Return(expr) => (format!("return {}", self.show(expr)), &[]),
                Stmt::Throw(expr) => (format!("throw {}", self.show(expr)), &[]),
                Stmt::Stuck(reason) => (format!("stuck {reason:?}"), &[]),
            };
            writeln!(f, "{indent}{head}")?;
            self.write_block(f, body, depth + 1)?;
            if let Stmt::If(_, _, no) = stmt
                && !no.is_empty()
            {
                writeln!(f, "{indent}else")?;
                self.write_block(f, no, depth + 1)?;
            }
        }
        Ok(())
    }
}
