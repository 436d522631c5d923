//! A route that only reads, as a function with a name and arguments.

use axum::body::Body;
use axum::http::Request;
use axum::http::header::CONTENT_TYPE;
use serde_json::{Value, json};
use tracewheel_engine::Record;
use url::form_urlencoded::{Serializer, byte_serialize};

use super::asked::{Kind, Parameter};
use super::openapi::schema;
use super::route::{ROOT, Route, placeholder};

/// Any other post counts as a write, a new one included.
const READING_POSTS: [&str; 1] = ["/sql"];

pub struct Question {
    /// From its path: `/metrics` is `metrics`, and `/metrics/{name}` is `metric`.
    pub name: String,
    pub about: &'static str,
    path: &'static str,
    is_post: bool,
    /// Those in the path come first.
    parameters: Vec<Parameter>,
}

fn name_of(path: &str) -> String {
    let mut words: Vec<&str> = Vec::new();
    for part in path.split('/').skip(1) {
        if placeholder(part).is_none() {
            words.push(part);
        } else if let Some(plural) = words.pop() {
            words.push(plural.strip_suffix('s').unwrap_or(plural));
        }
    }
    words.join("_")
}

impl Question {
    /// None for a route that writes, and for a download, which has no rows to page.
    pub(super) fn of(route: &Route) -> Option<Self> {
        let Route { path, about, is_post, .. } = *route;
        let is_paged = route.parameters.iter().any(|option| option.0 == "offset");
        let only_reads = if is_post { READING_POSTS.contains(&path) } else { is_paged };
        let in_path = path.split('/').filter_map(placeholder).map(|name| Parameter(name, Kind::Text, "Which one."));
        let options = route.parameters.iter().copied().filter(|option| option.0 != "format");
        let parameters = in_path.chain(options).collect();
        only_reads.then(|| Self { name: name_of(path), about, path, is_post, parameters })
    }

    pub fn takes(&self, argument: &str) -> bool {
        self.parameters.iter().any(|parameter| parameter.0 == argument)
    }

    /// The JSON Schema of each argument, by name.
    pub fn arguments(&self) -> Record {
        self.parameters.iter().map(|parameter| (parameter.0.to_owned(), schema(parameter))).collect()
    }

    pub fn required(&self) -> Vec<&'static str> {
        self.path.split('/').filter_map(placeholder).collect()
    }

    /// The request that asks it. The route itself judges the values.
    pub(super) fn request(&self, arguments: &Record) -> Result<Request<Body>, String> {
        let mut pairs = self.pairs(arguments)?;
        let mut address = ROOT.to_owned();
        for part in self.path.split('/').skip(1) {
            address.push('/');
            let Some(name) = placeholder(part) else {
                address.push_str(part);
                continue;
            };
            let place = pairs.iter().position(|pair| pair.0 == name && !pair.1.is_empty());
            let (_, value) = pairs.remove(place.ok_or_else(|| format!("give `{name}`"))?);
            // A plus stands for a space only in a query.
            address += &byte_serialize(value.as_bytes()).collect::<String>().replace('+', "%20");
        }
        let request = if self.is_post {
            let post = Request::post(address).header(CONTENT_TYPE, "application/json");
            post.body(Body::from(json!(arguments).to_string()))
        } else {
            let query = Serializer::new(String::new()).extend_pairs(&pairs).finish();
            Request::get(format!("{address}?{query}")).body(Body::empty())
        };
        request.map_err(|error| format!("the arguments cannot be sent: {error}"))
    }

    /// A mistyped name is refused, and so is a list where a route would heed only its last item.
    fn pairs(&self, arguments: &Record) -> Result<Vec<(&'static str, String)>, String> {
        let mut pairs = Vec::new();
        for (given, value) in arguments {
            let Some(&Parameter(name, kind, _)) = self.parameters.iter().find(|known| known.0 == given.as_str()) else {
                let known: Vec<&str> = self.parameters.iter().map(|known| known.0).collect();
                return Err(format!("no argument is named `{given}`; there are: {}", known.join(", ")));
            };
            let items = match value {
                Value::Array(items) if matches!(kind, Kind::Texts) => items.as_slice(),
                one => std::slice::from_ref(one),
            };
            for item in items {
                match item {
                    Value::Null => {}
                    Value::String(text) => pairs.push((name, text.clone())),
                    Value::Number(_) | Value::Bool(_) => pairs.push((name, item.to_string())),
                    _ => return Err(format!("`{name}` takes no list or object there")),
                }
            }
        }
        Ok(pairs)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::api::table;

    fn questions() -> Vec<Question> {
        table().iter().filter_map(Question::of).collect()
    }

    fn address(name: &str, arguments: Value) -> Result<String, String> {
        let question = questions().into_iter().find(|question| question.name == name).unwrap();
        question.request(arguments.as_object().unwrap()).map(|request| request.uri().to_string())
    }

    #[test]
    fn each_question_has_a_name_of_its_own_and_only_sql_is_a_post() {
        let all = questions();
        let names: HashSet<&str> = all.iter().map(|question| question.name.as_str()).collect();
        assert_eq!(names.len(), all.len());
        assert!(["metrics", "metric", "sessions", "session", "run_score"].iter().all(|name| names.contains(name)));
        let posts: Vec<&str> = all.iter().filter(|question| question.is_post).map(|question| question.path).collect();
        assert_eq!(posts, ["/sql"]);
    }

    #[test]
    fn arguments_stay_text_and_none_is_dropped() {
        let odd = json!({"name": "a b+/../c?", "where": ["user=x&by=y", "team!=z"], "limit": 5, "since": null});
        assert_eq!(
            address("metric", odd).unwrap(),
            "/api/v1/metrics/a%20b%2B%2F..%2Fc%3F?where=user%3Dx%26by%3Dy&where=team%21%3Dz&limit=5"
        );
        assert_eq!(address("metric", json!({"name": ""})).unwrap_err(), "give `name`");
        assert!(address("spend", json!({"format": "csv"})).unwrap_err().starts_with("no argument is named `format`"));
        assert!(address("spend", json!({"since": ["2026-W01", "2026-W02"]})).unwrap_err().contains("no list"));
    }
}
