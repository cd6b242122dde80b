//! Checks a parsed expression, and wraps its parts in the calls that meter them.

use std::collections::BTreeSet;

use cel::IdedExpr;
use cel::common::ast::{CallExpr, ComprehensionExpr, EntryExpr, Expr, LiteralValue, operators};
use regex::{Regex, RegexBuilder};

use super::functions::{LINEAR, QUADRATIC};
use crate::model::text::clipped;

const DEEPEST: usize = 48;
const MAX_PATTERNS: usize = 16;
const LARGEST_PATTERN: usize = 64 << 10;
const TYPE_NAMES: [&str; 9] = [
    "bool",
    "bytes",
    "double",
    "int",
    "list",
    "map",
    "null_type",
    "string",
    "uint",
];
const NAMESPACES: [&str; 2] = ["math", "optional"];

/// Returns the compiled patterns, which calls now name by position, and the field paths that are read.
pub fn make_safe(
    tree: &mut IdedExpr,
    variables: &[&str],
) -> Result<(Vec<Regex>, Vec<String>), String> {
    let mut rewriter = Rewriter {
        variables,
        locals: Vec::new(),
        patterns: Vec::new(),
        reads: BTreeSet::new(),
        depth: 0,
    };
    rewriter.metered(tree, "@meter")?;
    Ok((rewriter.patterns, rewriter.reads.into_iter().collect()))
}

struct Rewriter<'a> {
    variables: &'a [&'a str],
    locals: Vec<String>,
    patterns: Vec<Regex>,
    reads: BTreeSet<String>,
    depth: usize,
}

impl Rewriter<'_> {
    fn metered(&mut self, node: &mut IdedExpr, meter: &str) -> Result<(), String> {
        self.note_read(node);
        self.visit(node)?;
        if !matches!(
            node.expr,
            Expr::Literal(LiteralValue::Boolean(_) | LiteralValue::Int(_))
        ) {
            wrap(node, meter);
        }
        Ok(())
    }

    fn note_read(&mut self, node: &IdedExpr) {
        let is_variable = |path: &String| {
            self.variables
                .iter()
                .any(|variable| path.split('.').next() == Some(variable))
        };
        self.reads.extend(field_path(node).filter(is_variable));
    }

    /// What a field is selected from is only borrowed if it is a variable or a plain field itself.
    fn operand(&mut self, node: &mut IdedExpr) -> Result<(), String> {
        self.visit(node)?;
        if !matches!(node.expr, Expr::Ident(_) | Expr::Select(_)) {
            wrap(node, "@meter");
        }
        Ok(())
    }

    fn visit(&mut self, node: &mut IdedExpr) -> Result<(), String> {
        self.depth += 1;
        if self.depth > DEEPEST {
            return Err(format!(
                "nests or chains more than the limit of {DEEPEST} operations"
            ));
        }
        match &mut node.expr {
            Expr::Literal(_) => {}
            Expr::Ident(name) => {
                if !self.variables.contains(&name.as_str())
                    && !self.locals.contains(name)
                    && !TYPE_NAMES.contains(&name.as_str())
                {
                    return Err(format!("uses the unknown variable {}", clipped(name, 60)));
                }
            }
            Expr::Select(select) => self.operand(&mut select.operand)?,
            Expr::Call(call) => self.call(call)?,
            Expr::Comprehension(comprehension) => self.comprehension(comprehension)?,
            Expr::List(list) => list
                .elements
                .iter_mut()
                .try_for_each(|element| self.metered(element, "@meter"))?,
            Expr::Map(map) => {
                for entry in &mut map.entries {
                    if let EntryExpr::MapEntry(entry) = &mut entry.expr {
                        self.metered(&mut entry.key, "@meter")?;
                        self.metered(&mut entry.value, "@meter")?;
                    }
                }
            }
            Expr::Struct(_) | Expr::Unspecified => {
                return Err("builds a message, which profiles cannot".into());
            }
        }
        self.depth -= 1;
        Ok(())
    }

    fn call(&mut self, call: &mut CallExpr) -> Result<(), String> {
        let namespace = match call.target.as_deref().map(|target| &target.expr) {
            Some(Expr::Ident(name))
                if NAMESPACES.contains(&name.as_str()) && !self.locals.contains(name) =>
            {
                Some(name)
            }
            _ => None,
        };
        let is_namespaced = namespace.is_some();
        let name = namespace.map_or_else(
            || call.func_name.clone(),
            |namespace| format!("{namespace}.{}", call.func_name),
        );
        let is_from_parser =
            name.contains('@') || !name.contains(|c: char| c.is_ascii_alphabetic());
        let meter = match name.as_str() {
            "matches" | "captures" => return self.search(call),
            name if QUADRATIC.contains(&name) => "@square",
            name if is_from_parser || LINEAR.contains(&name) => "@meter",
            name => return Err(format!("calls the unknown function {}", clipped(name, 60))),
        };
        let selects = [
            operators::INDEX,
            operators::OPT_INDEX,
            operators::OPT_SELECT,
        ]
        .contains(&name.as_str());
        if let Some(target) = call.target.as_deref_mut().filter(|_| !is_namespaced) {
            self.metered(target, meter)?;
        }
        for (position, argument) in call.args.iter_mut().enumerate() {
            if selects && position == 0 {
                if name != operators::OPT_SELECT {
                    self.note_read(argument);
                }
                self.operand(argument)?;
            } else {
                self.metered(argument, meter)?;
            }
        }
        Ok(())
    }

    /// Patterns are compiled once, here, within a size limit.
    fn search(&mut self, call: &mut CallExpr) -> Result<(), String> {
        call.args
            .splice(..0, call.target.take().map(|target| *target));
        let [text, IdedExpr { expr: pattern, .. }] = call.args.as_mut_slice() else {
            return Err(format!(
                "calls {} without a text and a pattern",
                call.func_name
            ));
        };
        let Expr::Literal(LiteralValue::String(source)) = pattern else {
            return Err(format!(
                "calls {} with a pattern that is not a literal",
                call.func_name
            ));
        };
        let mut builder = RegexBuilder::new(source);
        let compiled = builder
            .size_limit(LARGEST_PATTERN)
            .dfa_size_limit(LARGEST_PATTERN)
            .nest_limit(16)
            .build()
            .ok();
        let compiled = compiled
            .filter(|regex| regex.captures_len() <= 32 && self.patterns.len() < MAX_PATTERNS);
        let position = self.patterns.len() as i64;
        self.patterns.push(
            compiled
                .ok_or("has a pattern that is invalid or too large, or more than 16 patterns")?,
        );
        *pattern = Expr::Literal(LiteralValue::Int(position.into()));
        call.func_name.insert(0, '@');
        self.metered(text, "@meter")
    }

    fn comprehension(&mut self, comprehension: &mut ComprehensionExpr) -> Result<(), String> {
        self.metered(&mut comprehension.iter_range, "@range")?;
        self.metered(&mut comprehension.accu_init, "@meter")?;
        let outer = self.locals.len();
        self.locals.extend([
            comprehension.iter_var.clone(),
            comprehension.accu_var.clone(),
        ]);
        self.locals.extend(comprehension.iter_var2.clone());
        self.step(&mut comprehension.loop_step, &comprehension.accu_var)?;
        if !matches!(&comprehension.result.expr, Expr::Ident(name) if *name == comprehension.accu_var)
        {
            self.metered(&mut comprehension.result, "@meter")?;
        }
        self.locals.truncate(outer);
        Ok(())
    }

    /// Leaves the accumulator's own operations bare: the library recognises them, and then appends without copying.
    fn step(&mut self, node: &mut IdedExpr, accumulator: &str) -> Result<(), String> {
        let is_accumulator =
            |node: &IdedExpr| matches!(&node.expr, Expr::Ident(name) if name == accumulator);
        match &mut node.expr {
            Expr::Ident(name) if name == accumulator => Ok(()),
            Expr::Call(call) if call.args.iter().any(is_accumulator) => call
                .args
                .iter_mut()
                .try_for_each(|argument| match argument.expr {
                    Expr::List(_) => self.visit(argument),
                    _ => self.step(argument, accumulator),
                }),
            _ => self.metered(node, "@meter"),
        }
    }
}

fn wrap(node: &mut IdedExpr, function: &str) {
    let inner = std::mem::take(node);
    node.id = inner.id;
    node.expr = Expr::Call(CallExpr {
        func_name: function.to_owned(),
        target: None,
        args: vec![inner],
    });
}

/// `spec.a.b`, for a chain of selections from a variable.
fn field_path(mut node: &IdedExpr) -> Option<String> {
    let mut steps = Vec::new();
    loop {
        match &node.expr {
            Expr::Ident(name) => {
                steps.push(name.as_str());
                steps.reverse();
                return Some(steps.join("."));
            }
            Expr::Select(select) => {
                steps.push(&select.field);
                node = &select.operand;
            }
            Expr::Call(call) if call.func_name == operators::OPT_SELECT => {
                let [
                    operand,
                    IdedExpr {
                        expr: Expr::Literal(LiteralValue::String(field)),
                        ..
                    },
                ] = call.args.as_slice()
                else {
                    return None;
                };
                steps.push(field.inner());
                node = operand;
            }
            _ => return None,
        }
    }
}
