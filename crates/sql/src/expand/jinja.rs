//! Renders Jinja, as dbt and Airflow use it. What has no value becomes a readable placeholder.

use std::{
    collections::BTreeMap,
    fmt,
    io::{self, Write},
    sync::Arc,
};

use fieldline_model::{Code, Span};
use memchr::memmem;
use minijinja::{
    Environment, Error, ErrorKind, OutputSpanKind, State, Value,
    value::{Enumerator, Object, ObjectRepr},
};

use minijinja_contrib::pycompat;

use crate::{
    MAX_SCRIPT_BYTES,
    ast::Problem,
    lex::Kind,
    source::{Rewrite, Source},
};

/// What one script may spend: an instruction costs one, as do 64 bytes of the values it builds.
const FUEL: u64 = 2_000_000;
/// What each `ref` or `source` tag may spend when it is rendered alone.
const NAME_FUEL: u64 = 100;
/// Fuel is not charged for what [`Unknown`] builds, so its names have a limit of their own.
const MAX_NAME_BYTES: usize = 256;
const MAX_TAG_OPERATORS: usize = 1000;

/// The rendered text, or none if the script is no template; and what went wrong.
pub fn render(
    source: &Arc<Source>,
    variables: &BTreeMap<String, String>,
) -> (Option<Arc<Source>>, Option<Problem>) {
    let text = source.text.as_str();
    let mut marks =
        ["{{", "{%"].into_iter().flat_map(|it| memmem::find_iter(text.as_bytes(), it)).peekable();
    if marks.peek().is_none() {
        return (None, None);
    }
    // Braces in a string may be an array literal; they matter only if there are values to fill in.
    let is_template = marks.any(|at| !is_in_string(source, at as u32));
    if !is_template && variables.is_empty() {
        return (None, None);
    }
    let mut environment = Environment::new();
    environment.set_fuel(Some(FUEL));
    environment.set_recursion_limit(100);
    environment.set_unknown_method_callback(pycompat::unknown_method_callback);
    let context =
        Value::from_object(Unknown { path: String::new(), variables: Arc::new(variables.clone()) });
    match rendered(source, &environment, &context) {
        Ok(rendered) => (Some(rendered), None),
        Err(_) if !is_template => (None, None),
        Err(error) => {
            let range = error.range().unwrap_or_default();
            let message = error.detail().map_or_else(|| error.kind().to_string(), str::to_owned);
            let [start, end] =
                [range.start, range.end].map(|it| text.floor_char_boundary(it) as u32);
            let span = Span { start, end };
            let problem = Problem { code: Code::Template, span, arguments: vec![message.into()] };
            environment.set_fuel(Some(NAME_FUEL));
            (Some(names_rendered(source, &environment, &context)), Some(problem))
        }
    }
}

/// The text with only its `ref` and `source` calls rendered, so that its tables keep their names.
fn names_rendered(
    source: &Arc<Source>,
    environment: &Environment<'_>,
    context: &Value,
) -> Arc<Source> {
    let (mut rewrite, mut copied) = (Rewrite::default(), 0);
    for token in source.tokens.iter().filter(|it| it.kind == Kind::Placeholder) {
        let tag = source.slice(token.span);
        let call = tag.trim_start_matches(['{', '-', ' ']);
        let names_table =
            tag.len() < 200 && (call.starts_with("ref(") || call.starts_with("source("));
        if let Some(name) = names_table
            .then(|| environment.render_str(tag, context.clone()).ok())
            .flatten()
            .filter(|name| name.len() <= 2 * MAX_NAME_BYTES)
        {
            rewrite.copy(source.slice(Span { start: copied, end: token.span.start }), copied);
            rewrite.replace(&name, token.span);
            copied = token.span.end;
        }
    }
    rewrite.copy(&source.text[copied as usize..], copied);
    rewrite.finish(source.rules, Some(source.clone()))
}

fn is_in_string(source: &Source, offset: u32) -> bool {
    let token = &source.tokens[source.tokens.partition_point(|token| token.span.end <= offset)];
    token.kind == Kind::String && token.span.start <= offset
}

fn rendered(
    source: &Arc<Source>,
    environment: &Environment<'_>,
    context: &Value,
) -> Result<Arc<Source>, Error> {
    if has_long_chain(&source.text) {
        let message = format!("a tag has more than {MAX_TAG_OPERATORS} operators");
        return Err(Error::new(ErrorKind::SyntaxError, message));
    }
    let template = environment.template_from_str(&source.text)?;
    let (text, spans) = template.render_with_spans(context.clone())?;
    if text.len() > MAX_SCRIPT_BYTES {
        let message = format!("it prints more than {} MB", MAX_SCRIPT_BYTES >> 20);
        return Err(Error::new(ErrorKind::WriteFailure, message));
    }
    let mut rewrite = Rewrite::default();
    for span in spans {
        let (output, origin) = (&text[span.output_range()], span.source_range());
        let written = source.text.get(origin.clone()).unwrap_or_default();
        match written.find(output).filter(|_| span.kind() != OutputSpanKind::Expression) {
            Some(offset) => rewrite.copy(output, (origin.start + offset) as u32),
            None => {
                rewrite.replace(output, Span { start: origin.start as u32, end: origin.end as u32 })
            }
        }
    }
    Ok(rewrite.finish(source.rules, Some(source.clone())))
}

/// minijinja compiles a chain of operators by recursion, and sets it no limit.
fn has_long_chain(text: &str) -> bool {
    let (mut rest, mut longest) = (text, 0);
    while let Some((_, after)) = rest.split_once('{') {
        let close = match after.as_bytes().first() {
            Some(b'{') => "}}",
            Some(b'%') => "%}",
            _ => "",
        };
        let tag;
        (tag, rest) = after.split_once(close).unwrap_or((after, ""));
        let words = tag.split_whitespace().filter(|it| matches!(*it, "and" | "or" | "if" | "is"));
        longest =
            longest.max(words.count() + tag.matches(|it| "+-*/%~|.[(<>".contains(it)).count());
    }
    longest > MAX_TAG_OPERATORS
}

/// The value as text, unless that is too long for a name.
fn as_name(value: &Value) -> Option<String> {
    let mut buffer = io::Cursor::new([0; MAX_NAME_BYTES]);
    write!(buffer, "{value}").ok()?;
    String::from_utf8(buffer.get_ref()[..buffer.position() as usize].to_vec()).ok()
}

/// A name that the template does not define, or with an empty path, the whole context.
#[derive(Debug)]
struct Unknown {
    path: String,
    variables: Arc<BTreeMap<String, String>>,
}

impl Unknown {
    fn child(&self, name: &str) -> Unknown {
        let mut path =
            if self.path.is_empty() { name.to_owned() } else { format!("{}.{name}", self.path) };
        path.truncate(path.floor_char_boundary(MAX_NAME_BYTES));
        Unknown { path, variables: self.variables.clone() }
    }

    fn member(&self, name: &str) -> Value {
        let child = self.child(name);
        // Airflow's `params.x` and `var.value.x` may be given as plain `x`.
        let is_setting = matches!(self.path.as_str(), "params" | "var.value" | "dag_run.conf");
        let given = self
            .variables
            .get(&child.path)
            .or_else(|| self.variables.get(name).filter(|_| is_setting));
        match given {
            Some(value) => value
                .parse::<i64>()
                .ok()
                .filter(|it| it.to_string() == *value)
                .map_or_else(|| Value::from(value.as_str()), Value::from),
            None => Value::from_object(child),
        }
    }
}

impl Object for Unknown {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Map
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let name = as_name(key)?;
        let is_builtin =
            self.path.is_empty() && matches!(name.as_str(), "range" | "dict" | "namespace");
        (!is_builtin).then(|| self.member(&name))
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Empty
    }

    /// Taking the branch shows more of the lineage than leaving it.
    fn is_true(self: &Arc<Self>) -> bool {
        true
    }

    fn call(self: &Arc<Self>, _: &mut State<'_, '_>, arguments: &[Value]) -> Result<Value, Error> {
        let plain: Vec<String> = arguments
            .iter()
            .filter(|it| !it.is_kwargs())
            .map(|it| as_name(it).unwrap_or_else(|| format!("${{{}}}", self.path)))
            .collect();
        let root = Unknown { path: String::new(), variables: self.variables.clone() };
        Ok(match (self.path.as_str(), plain.as_slice()) {
            ("ref", [.., model]) | ("adapter.quote", [model]) => Value::from(model.as_str()),
            ("source", [source, table]) => Value::from(format!("{source}.{table}")),
            ("config" | "log", _) => Value::from(""),
            // A full build reads everything that an incremental one does, but the model itself.
            ("is_incremental", _) => Value::from(false),
            ("var" | "env_var" | "var.value.get" | "params.get", [name, rest @ ..]) => {
                match rest.is_empty() || self.variables.contains_key(name) {
                    true => root.member(name),
                    false => arguments[1].clone(),
                }
            }
            _ => Value::from_dyn_object(self.clone()),
        })
    }

    fn call_method(
        self: &Arc<Self>,
        state: &mut State<'_, '_>,
        method: &str,
        arguments: &[Value],
    ) -> Result<Value, Error> {
        Arc::new(self.child(method)).call(state, arguments)
    }

    fn render(self: &Arc<Self>, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "${{{}}}", self.path)
    }
}
