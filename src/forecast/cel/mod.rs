//! CEL that is safe to run in the controller: limited in length, nesting and work, and the same on every run.

mod functions;
mod meter;
mod rewrite;
mod value;

use std::sync::{Arc, LazyLock};

use cel::{Context, Env, ExecutionError, IdedExpr};
use regex::Regex;
use serde_json::Value;

use crate::model::limits::{Budget, Cost};
use crate::model::text::{clipped, quoted};

const LONGEST: usize = 4096;
const DEEPEST_BRACKETS: u16 = 24;
/// The library recurses with large frames, so it gets a stack of its own where the caller's is short.
const PARSER_STACK: usize = 64 << 20;
const EVALUATOR_STACK: usize = if cfg!(debug_assertions) {
    6 << 20
} else {
    1 << 20
};

static ENVIRONMENT: LazyLock<Arc<Env>> = LazyLock::new(|| Arc::new(functions::environment()));

#[derive(Debug)]
pub struct Expression {
    tree: IdedExpr,
    patterns: Arc<[Regex]>,
    /// The field paths that it reads, each starting with a variable's name.
    pub reads: Vec<String>,
}

/// The variables of an evaluation.
pub struct Bindings(Context<'static, 'static>);

impl Bindings {
    pub fn new<'a>(variables: impl IntoIterator<Item = (&'a str, &'a Value)>) -> Self {
        let mut scope = Self(Context::with_env(ENVIRONMENT.clone()));
        variables
            .into_iter()
            .for_each(|(name, json)| scope.set(name, json));
        scope
    }

    pub fn set(&mut self, name: &str, json: &Value) {
        self.0.add_variable_as_val(name, value::from_json(json));
    }
}

impl Expression {
    /// The error continues a sentence that starts with the expression's name.
    pub fn compile(source: &str, variables: &[&str]) -> Result<Self, String> {
        if source.len() > LONGEST {
            return Err(format!("is longer than the limit of {LONGEST} bytes"));
        }
        stacker::grow(PARSER_STACK, || {
            let parser = ENVIRONMENT
                .parser()
                .max_recursion_depth(DEEPEST_BRACKETS)
                .error_recovery_limit(1);
            let parsed =
                std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| parser.parse(source)));
            let mut tree =
                parsed
                    .map_err(|_| "is not valid CEL".to_owned())?
                    .map_err(|failure| {
                        let first = failure.errors.first();
                        let why = first.map(|error| {
                            format!(
                                "at {}:{}, {}",
                                error.pos.0,
                                error.pos.1,
                                clipped(&error.msg, 200)
                            )
                        });
                        format!(
                            "is not CEL of at most {DEEPEST_BRACKETS} nested levels: {}",
                            why.unwrap_or_default()
                        )
                    })?;
            let (patterns, reads) = rewrite::make_safe(&mut tree, variables)?;
            Ok(Self {
                tree,
                patterns: patterns.into(),
                reads,
            })
        })
    }

    /// Null stands for "not known". An error never quotes a value: it may be bootstrap content.
    pub fn evaluate(&self, scope: &Bindings) -> Result<Value, String> {
        let evaluate = || meter::within_budget(&self.patterns, || scope.0.resolve(&self.tree));
        let result = stacker::maybe_grow(EVALUATOR_STACK, 2 * EVALUATOR_STACK, evaluate)?;
        value::to_json(&result.map_err(describe)?)
    }

    /// The same, with its work and its result charged to an object's budget.
    pub fn evaluate_within(&self, scope: &Bindings, budget: &Budget) -> Result<Value, String> {
        let result = self.evaluate(scope)?;
        budget.spend(Cost::Steps, meter::spent())?;
        budget.hold(&result)?;
        Ok(result)
    }
}

fn describe(error: ExecutionError) -> String {
    match error {
        ExecutionError::NoSuchKey(key) => {
            format!("the object has no field {}", quoted(&clipped(&key, 60)))
        }
        ExecutionError::UnexpectedType { got, want } => {
            format!("it found {got} where it needs {want}")
        }
        ExecutionError::UnsupportedBinaryOperator(operator, left, right) => {
            format!(
                "it cannot {operator} {} and {}",
                left.type_of(),
                right.type_of()
            )
        }
        ExecutionError::FunctionError { function, .. } => {
            format!("{function}() cannot take that value")
        }
        ExecutionError::DivisionByZero(_) | ExecutionError::RemainderByZero(_) => {
            "it divides by zero".into()
        }
        ExecutionError::Overflow(..) => "a number overflows".into(),
        ExecutionError::IndexOutOfBounds(_) => "an index is out of bounds".into(),
        _ => "a value has the wrong type".into(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn run(source: &str) -> Result<Value, String> {
        let spec = json!({"cpu": 4, "unset": null, "name": "n2-8", "map": {"d": 1, "b": 2, "c": 3, "a": 4}, "list": (0..200).collect::<Vec<_>>()});
        Expression::compile(source, &["spec"])?.evaluate(&Bindings::new([("spec", &spec)]))
    }

    #[test]
    fn ordinary_expressions_work() {
        for (source, expected) in [
            ("spec.cpu * 1024", json!(4096)),
            ("spec.?unset.orValue(2)", json!(2)),
            ("spec.?missing.?deeper", json!(null)),
            ("spec.map.map(key, key).join('')", json!("abcd")),
            (
                "spec.list.filter(n, n > 197).map(n, n + spec.cpu)",
                json!([202, 203]),
            ),
            (
                "spec.list.exists(n, n == 7) && spec.list.all(n, n >= 0) && spec.list.exists_one(n, n == 1)",
                json!(true),
            ),
            (
                "spec.?name.optFlatMap(name, name.captures('^n(\\\\d)-(\\\\d+)(x)?$'))",
                json!(["n2-8", "2", "8", ""]),
            ),
            ("spec.name.captures('^x')", json!(null)),
            (
                "matches(spec.name, '^n') && spec.name.matches('8$')",
                json!(true),
            ),
            (
                "int(math.ceil(amount('1500m'))) + math.greatest(1, 3)",
                json!(5),
            ),
            (
                "tiers(spec.cpu, [[0, 0.5], [1, 0.25], [3, 2], [9, 100]])",
                json!(3),
            ),
            (
                "type(spec.name) == string && has(spec.map.a) && 'a' in spec.map",
                json!(true),
            ),
            ("[{'k': 2}, {'k': 1}].sortBy(e, e.k)[0]", json!({"k": 1})),
            ("{?'a': spec.?missing, 'b': spec.map['b']}", json!({"b": 2})),
        ] {
            assert_eq!(run(source), Ok(expected), "{source}");
        }
    }

    #[test]
    fn mistakes_are_found_when_loading() {
        for (source, complaint) in [
            ("sepc.cpu", "unknown variable sepc"),
            (
                "false && spec.cpu.frobnicate()",
                "unknown function frobnicate",
            ),
            ("lists.range(2000000000)", "unknown"),
            ("spec.name.matches(spec.name)", "literal"),
            ("spec.name.matches('(')", "pattern"),
            ("spec.name.matches('(\\\\pL{100}){100}')", "pattern"),
            ("spec.cpu +", "is not CEL"),
        ] {
            let error = Expression::compile(source, &["spec"]).unwrap_err();
            assert!(error.contains(complaint), "{source}: {error}");
        }
    }

    #[test]
    fn no_nesting_overflows_the_stack() {
        for (before, core, after) in [
            ("(", "1", ")"),
            ("[", "1", "]"),
            ("{1:", "1", "}"),
            ("1+", "1", ""),
            ("true?1:", "1", ""),
            ("", "spec", ".a"),
            ("", "spec", "[0]"),
            ("", "''", ".trim()"),
            ("", "[1]", ".map(x,x)"),
            ("", "spec.?cpu", ".optMap(x,x)"),
            ("int(", "1", ")"),
        ] {
            let nested =
                |depth: usize| format!("{}{core}{}", before.repeat(depth), after.repeat(depth));
            let deepest = (LONGEST - core.len()) / (before.len() + after.len());
            assert!(
                Expression::compile(&nested(deepest), &["spec"]).is_err(),
                "{before}{core}{after}"
            );
            // The deepest that compiles must also evaluate, whatever its result.
            let accepted = (1..80)
                .rev()
                .find(|depth| Expression::compile(&nested(*depth), &["spec"]).is_ok())
                .unwrap();
            drop(run(&nested(accepted)));
        }
    }

    #[test]
    fn runaway_work_and_memory_are_stopped() {
        let doubling = format!(
            "['aaaaaaaa']{}",
            ".map(s, s + s + s + s + s + s + s + s)".repeat(12)
        );
        let replacing = format!(
            "['aaaaaaaaaaaaaaaa']{}",
            ".map(s, s.replace('a', s))".repeat(8)
        );
        let sharing = format!("[[1]]{}", ".map(l, [l, l, l, l, l, l, l, l])".repeat(12));
        let looping =
            "spec.list.all(a, spec.list.all(b, spec.list.all(c, spec.list.all(d, true)))) || true";
        for source in [&*doubling, &replacing, &sharing, looping] {
            assert!(run(source).unwrap_err().contains("work limit"), "{source}");
        }
        assert_eq!(run("spec.cpu"), Ok(json!(4)));
    }

    #[test]
    fn an_error_does_not_quote_the_objects_values() {
        for source in [
            "spec.name * 2",
            "int(spec.name)",
            "spec.name < 1",
            "amount(spec.name)",
            "spec.list[spec.name]",
        ] {
            let error = run(source).unwrap_err();
            assert!(!error.contains("n2-8"), "{source}: {error}");
        }
    }
}
