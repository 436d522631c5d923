//! `mcp`: the API's reading routes as an agent's tools, on standard input and output.

mod fit;
mod guidance;

use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use clap::{Args, ValueEnum};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, serve_server};
use serde_json::{Value, json};
use tracewheel_dashboards::{Question, Questions};
use tracewheel_engine::{Engine, Grant, Record, Role};

use crate::log::{self, LogFormat};
use crate::print::{DEMO_NOTICE, note};

const QUERIES_AT_ONCE: NonZeroUsize = NonZeroUsize::new(4).unwrap();
const QUERY_MEMORY_BYTES: usize = 2 << 30;
/// Few more fit in an answer, and the whole of a long replay is dear to make.
const USUAL_ROWS: usize = 200;
/// The one argument that no route has.
const COLUMNS: &str = "columns";

#[derive(Args)]
pub(crate) struct Mcp {
    /// What the agent may read. All that it reads goes to its model's provider
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    role: Reader,
    /// Limit it to this project; can be repeated [default: all]
    #[arg(long)]
    project: Vec<String>,
    /// The eval set that runs are held against
    #[arg(long, value_name = "FILE", default_value = tracewheel_engine::set::DEFAULT_PATH)]
    set: PathBuf,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Reader {
    /// Metrics, with no transcripts, paths, commands or SQL
    #[default]
    Read,
    /// Those too, and still nothing that writes
    Full,
}

pub(crate) async fn run(engine: Engine, Mcp { role, project, set }: Mcp) -> Result<()> {
    log::start(LogFormat::Text)?;
    if io::stdin().is_terminal() {
        note("This command is for an agent to start: `claude mcp add tracewheel -- tracewheel mcp`. Ctrl-D ends it.");
    }
    let role = match role {
        Reader::Read => Role::Read,
        Reader::Full => Role::Full,
    };
    let grant = Grant { role, projects: project.into_iter().collect() };
    let (instructions, caveats) = (guidance::instructions(role), caveats(&grant, engine.is_demo().await?));
    let engine = Arc::new(engine.with_eval_set(set).with_query_memory(QUERY_MEMORY_BYTES));
    let tools = Tools { questions: Questions::new(engine, grant, QUERIES_AT_ONCE)?, instructions, caveats };
    match serve_server(tools, rmcp::transport::stdio()).await {
        // The client left before it asked anything.
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        started => {
            started?.waiting().await?;
            Ok(())
        }
    }
}

/// What the person knows from the command line, and the agent cannot tell from an answer.
fn caveats(Grant { projects, .. }: &Grant, is_demo: bool) -> Vec<String> {
    let names: Vec<&str> = projects.iter().map(String::as_str).collect();
    let limited = (!names.is_empty()).then(|| format!("Only these projects are counted: {}.", names.join(", ")));
    is_demo.then(|| DEMO_NOTICE.to_owned()).into_iter().chain(limited).collect()
}

struct Tools {
    questions: Questions,
    instructions: String,
    caveats: Vec<String>,
}

fn tool(question: &Question) -> Tool {
    let mut arguments = question.arguments();
    let about = "Only these fields of each row, and its labels, so that more rows fit.";
    arguments.insert(COLUMNS.to_owned(), json!({"type": "array", "items": {"type": "string"}, "description": about}));
    let schema = Record::from_iter([
        ("type".to_owned(), json!("object")),
        ("properties".to_owned(), Value::Object(arguments)),
        ("required".to_owned(), json!(question.required())),
        ("additionalProperties".to_owned(), json!(false)),
    ]);
    Tool::new(question.name.clone(), guidance::description(question), Arc::new(schema))
        .with_annotations(ToolAnnotations::new().read_only(true).open_world(false))
}

impl Tools {
    async fn answer(&self, question: &Question, mut arguments: Record) -> Result<String, String> {
        let columns: Option<Vec<String>> = serde_json::from_value(arguments.remove(COLUMNS).unwrap_or_default())
            .map_err(|_| format!("`{COLUMNS}` takes a list of names"))?;
        if question.takes("limit") && arguments.get("limit").is_none_or(Value::is_null) {
            arguments.insert("limit".to_owned(), json!(USUAL_ROWS));
        }
        let mut answer = self.questions.ask(question, &arguments).await?;
        answer.warnings.extend(self.caveats.iter().cloned());
        fit::keep_columns(&mut answer, &columns.unwrap_or_default())?;
        let offset = arguments.get("offset").and_then(|given| given.as_u64().or_else(|| given.as_str()?.parse().ok()));
        Ok(fit::fitted(answer, offset.unwrap_or(0)).to_string())
    }
}

impl ServerHandler for Tools {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("tracewheel", env!("CARGO_PKG_VERSION")))
            .with_instructions(self.instructions.clone())
    }

    async fn list_tools(
        &self,
        _page: Option<PaginatedRequestParams>,
        _context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.questions.list().iter().map(tool).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let name: &str = &request.name;
        let Some(question) = self.questions.list().iter().find(|question| question.name == name) else {
            return Err(ErrorData::invalid_params(format!("this role has no tool named `{name}`"), None));
        };
        // Dropping the answer's future aborts its query.
        let answered = tokio::select! {
            answered = self.answer(question, request.arguments.unwrap_or_default()) => answered,
            () = context.ct.cancelled() => Err("the question was cancelled".to_owned()),
        };
        // A refusal is a result, so that the model reads it and can ask better.
        let result = match answered {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(reason) => CallToolResult::error(vec![ContentBlock::text(fit::clipped(&reason, fit::MOST_BYTES))]),
        };
        Ok(result.into())
    }
}
