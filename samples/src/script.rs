//! What happened in a session, in no agent's format.

use crate::roster::{Model, Project};

/// Milliseconds: since the Unix epoch for a time, or a plain duration.
pub(crate) type Millis = i64;

/// What is fixed before a session starts.
pub(crate) struct Setting {
    pub(crate) model: &'static Model,
    pub(crate) version: &'static str,
    pub(crate) effort: &'static str,
    pub(crate) user: String,
    pub(crate) project: &'static Project,
    pub(crate) branch: String,
    pub(crate) place: Place,
    pub(crate) task: Task,
    pub(crate) topic: &'static str,
    pub(crate) started_at: Millis,
    /// Factor on the work in a turn.
    pub(crate) size: f64,
    /// Factor on output tokens.
    pub(crate) appetite: f64,
    /// Chance that the first try at an edit fails.
    pub(crate) edit_risk: f64,
    /// Factor on all other failures.
    pub(crate) clumsiness: f64,
    pub(crate) is_runaway: bool,
    pub(crate) mistakes: Mistakes,
    /// Whether the `wiki` MCP server is on offer. No script calls it: it is loaded for nothing.
    pub(crate) has_wiki: bool,
    /// Whether the tests are started through a task runner.
    pub(crate) uses_runner: bool,
    /// Whether the agent's version mostly logs the output count from the start of the stream.
    pub(crate) logs_placeholders: bool,
}

/// Which of the recurring mistakes a session can make.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mistakes {
    Neither,
    Both,
    OnlyUnmended,
}

/// Where in the project a session runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    Root,
    /// A package of the repository, with sources, tests and docs of its own.
    SubFolder,
    InnerWorktree,
    OuterWorktree,
}

impl Setting {
    pub(crate) fn cwd(&self) -> String {
        let (user, project) = (&self.user, self.project.name);
        match self.place {
            Place::Root => format!("/home/{user}/src/{project}"),
            Place::SubFolder => format!("/home/{user}/src/{project}/app"),
            Place::InnerWorktree => format!("/home/{user}/src/{project}/.worktrees/{}", self.topic),
            Place::OuterWorktree => format!("/home/{user}/worktrees/{project}/{}", self.branch.replace('/', "-")),
        }
    }

    pub(crate) fn remote(&self) -> String {
        format!("https://git.example.com/demo/{}.git", self.project.name)
    }

    pub(crate) fn absolute(&self, path: &str) -> String {
        format!("{}/{path}", self.cwd())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Task {
    Explore,
    Fix,
    Feature,
    Refactor,
    Test,
    Review,
    Docs,
    Operate,
}

pub(crate) struct Script {
    pub(crate) steps: Vec<Step>,
    /// The steps of a second session. Mostly empty. Unless it begins with [`Event::Handover`], it
    /// is a fork, which starts from a copy of the first.
    pub(crate) sequel: Vec<Step>,
}

pub(crate) struct Step {
    pub(crate) at: Millis,
    pub(crate) event: Event,
}

pub(crate) enum Event {
    Prompt(String),
    /// An approved plan, as the first prompt of a new session.
    Handover(String),
    Response(Response),
    Compaction {
        tokens_before: u64,
    },
    Interrupt,
    /// The provider was overloaded, and the request was sent again.
    ApiError,
}

pub(crate) struct Response {
    pub(crate) text: Option<String>,
    pub(crate) usage: Usage,
    /// They run one after another. A response without any ends the turn.
    pub(crate) calls: Vec<Call>,
}

/// `cached` is a part of `input`, and `reasoning` a part of `output`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Usage {
    pub(crate) input: u64,
    pub(crate) cached: u64,
    pub(crate) output: u64,
    pub(crate) reasoning: u64,
    /// What the log has in place of `output`.
    pub(crate) placeholder: Option<u64>,
}

impl Usage {
    pub(crate) fn logged_output(self) -> u64 {
        self.placeholder.unwrap_or(self.output)
    }
}

pub(crate) struct Call {
    pub(crate) action: Action,
    pub(crate) outcome: Outcome,
    /// What the file, command or server said. Writers add the agent's own wording.
    pub(crate) output: String,
    /// For a person, before it runs.
    pub(crate) wait: Millis,
    pub(crate) duration: Millis,
}

impl Call {
    pub(crate) fn new(action: Action, outcome: Outcome, output: impl Into<String>) -> Self {
        Self { action, outcome, output: output.into(), wait: 0, duration: 0 }
    }

    pub(crate) fn ok(action: Action, output: impl Into<String>) -> Self {
        Self::new(action, Outcome::Ok, output)
    }

    pub(crate) fn failed(action: Action, fault: Fault) -> Self {
        Self::new(action, Outcome::Failed(fault), "")
    }
}

/// Paths are relative to the repository.
pub(crate) enum Action {
    Read {
        path: String,
    },
    Search {
        pattern: String,
    },
    List {
        glob: String,
    },
    Edit {
        path: String,
        line: usize,
        old: String,
        new: String,
    },
    Create {
        path: String,
        content: String,
    },
    /// A red check has a non-zero `exit_code` and is still [`Outcome::Ok`].
    Shell {
        command: String,
        exit_code: i32,
    },
    Fetch {
        url: String,
    },
    /// A look-up on the tracker's MCP server.
    Ticket {
        key: String,
    },
    Skill {
        name: &'static str,
    },
    Plan {
        text: String,
        /// The person approved it with "clear context", so a new session carries it out.
        clears_context: bool,
    },
    /// The person's choice is the call's output.
    Question {
        text: String,
        choices: [&'static str; 2],
    },
    /// The times of the sub-agent's `steps` count from the call.
    Delegate {
        task: String,
        steps: Vec<Step>,
        /// False where the sub-agent's own log is lost.
        is_logged: bool,
    },
    /// A tool that does not exist.
    Invented {
        tool: &'static str,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Outcome {
    Ok,
    Failed(Fault),
    /// A person rejected the plan or the edit, or a rule the command.
    Denied,
}

/// One for each error class.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fault {
    BadArguments,
    UnknownTool,
    EditMismatch,
    NotRead,
    NotFound,
    NonzeroExit,
    StaleFile,
    TooLarge,
    Timeout,
    ServiceError,
    Other,
}
