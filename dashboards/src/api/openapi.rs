//! The OpenAPI 3.1 document of a table of routes.

use serde_json::{Map, Value, json};

use super::asked::{Kind, Parameter};
use super::route::{ROOT, Route, placeholder};
use crate::access::Need;

pub(super) fn document(routes: &[Route]) -> Value {
    let mut paths = json!({});
    for route in routes {
        paths[route.path][if route.is_post { "post" } else { "get" }] = operation(route);
    }
    json!({
        "openapi": "3.1.0",
        "info": {"title": "Tracewheel", "version": env!("CARGO_PKG_VERSION")},
        "servers": [{"url": ROOT}],
        "paths": paths,
        "components": {"securitySchemes": {
            "token": {
                "type": "http",
                "scheme": "bearer",
                "description": "From `tracewheel tokens create`, or the owner's key from `tracewheel tokens owner`, \
                    which allows everything. Until a store has had a token, a direct request from its own \
                    machine needs neither for the routes of the read role.",
            },
        }, "schemas": {
            "Answer": {
                "type": "object",
                "description": "Rates are fractions, times are RFC 3339, and unknown is null.",
                "required": ["rows", "summary", "warnings"],
                "properties": {
                    "rows": {"type": "array", "items": {"type": "object"}},
                    "summary": {"type": "object"},
                    "warnings": {"type": "array", "items": {"type": "string"}},
                },
            },
            "Error": {"type": "object", "required": ["error"], "properties": {"error": {"type": "string"}}},
        }},
    })
}

fn operation(route: &Route) -> Value {
    let reply = |about: &str, schema: &str| {
        let schema = json!({"$ref": format!("#/components/schemas/{schema}")});
        json!({"description": about, "content": {"application/json": {"schema": schema}}})
    };
    let mut operation = json!({
        "summary": route.about,
        "description": format!("It needs {}.", route.need.in_words()),
        "security": [{"token": [route.need.role()]}],
        "x-whole-store": route.need == Need::WholeStore,
        "responses": {
            "200": reply("The answer.", "Answer"),
            "400": reply("The request cannot be answered as it stands.", "Error"),
            "401": reply("The token or key is missing, unknown or revoked.", "Error"),
            "403": reply("The token does not allow this route.", "Error"),
            "404": reply("It names something that is not there.", "Error"),
            "5XX": reply("The server or its store failed, or is busy.", "Error"),
        },
    });
    if route.is_post {
        let fields: Map<_, _> = route.parameters.iter().map(|field| (field.0.to_owned(), schema(field))).collect();
        let body = json!({"schema": {"type": "object", "properties": fields}});
        operation["requestBody"] = json!({"required": true, "content": {"application/json": body}});
    } else {
        let in_path = route.path.split('/').filter_map(placeholder);
        let in_path =
            in_path.map(|name| json!({"name": name, "in": "path", "required": true, "schema": {"type": "string"}}));
        let in_query =
            route.parameters.iter().map(|option| json!({"name": option.0, "in": "query", "schema": schema(option)}));
        operation["parameters"] = in_path.chain(in_query).collect();
    }
    operation
}

pub(super) fn schema(Parameter(_, kind, about): &Parameter) -> Value {
    match kind {
        Kind::Text => json!({"type": "string", "description": about}),
        Kind::Texts => json!({"type": "array", "items": {"type": "string"}, "description": about}),
        Kind::Number => json!({"type": "integer", "minimum": 0, "description": about}),
        Kind::Flag => json!({"type": "boolean", "description": about}),
    }
}
