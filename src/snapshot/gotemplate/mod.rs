//! Go templates as Cluster API runs them: `text/template` and sprig's hermetic functions, on JSON
//! data.

mod arguments;
mod assignments;
mod budget;
mod comparisons;
mod dicts;
mod json;
mod lacking;
mod lists;
mod literals;
mod meter;
mod numbers;
mod pattern;
mod patterns;
mod strings;
mod versions;

use gtmpl_ng::{Context, Limits};

use self::arguments::LARGEST_RESULT;
pub use self::pattern::{Pattern, PatternError};
use crate::model::limits::Budget;
use crate::model::text::{clipped, plain};

/// Cluster API's own limits, in characters.
pub const LONGEST_VALUE_TEMPLATE: usize = 10_240;
pub const LONGEST_CONDITION: usize = 256;
const DEEPEST: usize = 64;
const MAX_ITERATIONS: usize = 100_000;
/// The library's parser recurses on each `if` and `else if`.
const PARSER_STACK: usize = 64 << 20;

pub struct GoTemplate {
    parsed: gtmpl_ng::Template,
    /// What it uses that nodecast cannot run.
    lacking: Vec<String>,
    calls_templates: bool,
}

pub struct Data(Context);

#[derive(Debug, thiserror::Error)]
pub enum TemplateSyntaxError {
    #[error("it is longer than Cluster API's limit of {0} characters")]
    TooLong(usize),
    #[error("it exceeds the limit of {DEEPEST} nested parentheses")]
    TooDeep,
    #[error("a string or a character has an invalid escape")]
    InvalidEscape,
    #[error("{0}")]
    Invalid(String),
}

#[derive(Debug, PartialEq)]
pub enum RenderFailure {
    /// Cluster API fails on it too.
    Invalid(String),
    /// The template reached one of the named functions, which nodecast lacks.
    Lacking(String),
}

impl Data {
    pub fn new(json: &serde_json::Value) -> Self {
        Self(Context::from(arguments::from_json(json)))
    }
}

impl GoTemplate {
    pub fn parse(source: &str, longest: usize) -> Result<Self, TemplateSyntaxError> {
        if source.chars().count() > longest {
            return Err(TemplateSyntaxError::TooLong(longest));
        }
        if literals::deepest_parentheses(source) > DEEPEST {
            return Err(TemplateSyntaxError::TooDeep);
        }
        let source = literals::as_in_go(source).ok_or(TemplateSyntaxError::InvalidEscape)?;
        let (source, lost_changes) = assignments::changes_as_assignments(&source);

        let limits = Limits::default()
            .with_iterations(MAX_ITERATIONS)
            .with_total_iterations(MAX_ITERATIONS)
            .with_output_bytes(LARGEST_RESULT)
            .with_function_output(LARGEST_RESULT);
        let mut parsed = gtmpl_ng::Template::with_limits(limits);
        parsed.add_funcs(meter::ALL);
        for name in lacking::FUNCTIONS.split_whitespace() {
            parsed.add_func(name, lacking::refuse);
        }
        for name in &lost_changes {
            parsed.add_func(name, lacking::refuse);
        }

        let metered = meter::instrumented(&source, &lost_changes);
        if let Err(error) = stacker::grow(PARSER_STACK, || parsed.parse(metered)) {
            let error = error.to_string();
            if !error.contains("unexpected with in else") {
                return Err(TemplateSyntaxError::Invalid(innermost_cause(&error)));
            }
            // Go has `else with`, and the library does not. A call of a function that nodecast
            // lacks takes the template's place.
            return Ok(Self {
                lacking: vec!["else with".into()],
                ..Self::parse("{{ hello }}", longest)?
            });
        }
        Ok(Self {
            parsed,
            lacking: lacking::named_in(&source).chain(lost_changes).collect(),
            calls_templates: source.contains("define") || source.contains("block"),
        })
    }

    pub fn render(&self, data: &Data, budget: &Budget) -> Result<String, RenderFailure> {
        budget::charge_to(budget);
        self.parsed
            .render(&data.0)
            .map_err(|why| self.failure(&why.to_string()))
    }

    /// This goes by the words, because the library keeps only the text of an error's cause.
    fn failure(&self, error: &str) -> RenderFailure {
        if error.contains("maximum template nesting depth") && !self.calls_templates {
            RenderFailure::Lacking("more than 100 nested or chained conditions".into())
        } else if !error.contains(lacking::REFUSAL) {
            RenderFailure::Invalid(innermost_cause(error))
        } else if self.lacking.is_empty() {
            RenderFailure::Lacking("one of its functions in that way".into())
        } else {
            RenderFailure::Lacking(self.lacking.join(" or "))
        }
    }
}

/// The library repeats the place for each enclosing action.
fn innermost_cause(error: &str) -> String {
    let cause = error
        .rsplit("template: :")
        .map(|part| part.split('\n').next().unwrap_or(part))
        .find(|part| !part.ends_with("while evaluating"))
        .unwrap_or(error);
    let cause = match cause.splitn(4, ':').collect::<Vec<_>>()[..] {
        [line, _, _, what] if line.parse::<u32>().is_ok() => {
            format!("line {line}: {}", what.trim())
        }
        _ => cause.to_owned(),
    };
    clipped(&plain(&cause), 200)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::json::Json;
    use crate::model::testing::yaml;

    fn render(source: &str, data: &serde_json::Value) -> Result<String, RenderFailure> {
        GoTemplate::parse(source, LONGEST_VALUE_TEMPLATE)
            .map_err(|error| RenderFailure::Invalid(error.to_string()))?
            .render(&Data::new(data), &Budget::default())
    }

    #[test]
    fn every_recorded_template_gives_what_go_gave() {
        let recorded: serde_json::Value =
            serde_json::from_str(include_str!("../../../tests/fixtures/go-templates.json"))
                .unwrap();
        let mut differences = Vec::new();
        for (source, expected) in recorded.entries("results") {
            let found = render(source, &recorded["data"]);
            let is_same = match expected.as_str() {
                Some(text) => found == Ok(text.into()),
                None => matches!(found, Err(RenderFailure::Invalid(_))),
            };
            if !is_same {
                differences.push(format!("{source} gives {found:?}, not {expected}"));
            }
        }
        assert!(recorded.entries("results").count() > 200);
        assert_eq!(differences.join("\n"), "");
    }

    #[test]
    fn what_cannot_be_run_is_told_from_what_is_wrong() {
        let data = yaml("d: {a: 1}");
        assert_eq!(
            render("{{ randInt 1 5 }}", &data),
            Err(RenderFailure::Lacking("randInt".into()))
        );
        assert_eq!(
            render("{{ with .a }}{{ else with .d }}{{ end }}", &data),
            Err(RenderFailure::Lacking("else with".into()))
        );
        for source in [
            r#"{{ $b := .d }}{{ $_ := set $b "a" 2 }}{{ .d.a }}"#,
            &format!("{{{{if 0}}}}{}{{{{end}}}}", "{{else if 0}}".repeat(780)),
            "{{ round 1.5 0 0.5 }}",
        ] {
            assert!(
                matches!(render(source, &data), Err(RenderFailure::Lacking(_))),
                "{source}"
            );
        }
        assert_eq!(
            render("{{ if false }}{{ randInt 1 5 }}{{ end }}", &data),
            Ok(String::new())
        );
        assert_eq!(
            render(r#"{{ $_ := set .d "a" 2 }}{{ .d.a }}"#, &data),
            Err(RenderFailure::Lacking("set".into()))
        );
    }

    #[test]
    fn no_template_runs_away() {
        for source in [
            r#"{{ define "r" }}{{ template "r" }}{{ template "r" }}{{ end }}{{ template "r" }}"#,
            "{{ range until 9999 }}{{ range until 9999 }}{{ range until 9999 }}\
             {{ end }}{{ end }}{{ end }}",
            r#"{{ $s := "x" }}{{ range until 64 }}{{ $s = print $s $s }}{{ end }}"#,
            r#"{{ $s := repeat 200000 "x" }}{{ replace "x" $s $s }}"#,
            r#"{{ $s := repeat 200000 "x" }}{{ regexReplaceAll "" $s $s }}"#,
            r#"{{ join (repeat 200000 "x") (until 99999) }}"#,
            "{{ indent 9999999999999 `a` }}",
            "{{ until 9999999999999 }}",
            r#"{{ printf (repeat 20000 "%250000[1]d") 1 }}"#,
            r#"{{ printf "%*v" 999999 (until 99999) }}"#,
            &format!("{{{{ list {} }}}}", "(until 99999)".repeat(700)),
            &format!("{{{{ $a := until 99999 }}}}{}", "{{$b:=$a}}".repeat(900)),
            &format!(
                "{{{{ range until 99999 }}}}{}{{{{ end }}}}",
                "{{if 1}}{{end}}".repeat(600)
            ),
            &format!("{{{{if 0}}}}{}{{{{end}}}}", "{{else if 0}}".repeat(3500)),
            &"{{if 1}}".repeat(1280),
            r#"{{ regexFindAll "(?s).*[^A-Z]|[A-Z]" (repeat 250000 "A") -1 | len }}"#,
            r#"{{ "\x" }}"#,
            r#"{{ "\x" "#,
            &format!("{{{{ {}", "(".repeat(5000)),
        ] {
            assert!(
                matches!(render(source, &yaml("{}")), Err(RenderFailure::Invalid(_))),
                "{source}"
            );
        }
    }
}
