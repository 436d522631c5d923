//! The flags that set a case's fields. Their comments are the help text.

use std::str::FromStr;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use strum::VariantNames;
use tracewheel_engine::TaskType;
use tracewheel_engine::cases::CaseLabels;
use tracewheel_engine::set::{Assertion, Cause, Difficulty, Expect, ExpectedCall, Split, Subject};

#[derive(Args)]
#[command(next_help_heading = "Labels")]
pub(super) struct LabelFlags {
    /// What the agent is asked
    #[arg(long, value_name = "TEXT")]
    prompt: Option<String>,
    /// What was said before it, oldest first; can be repeated
    #[arg(long, value_name = "TEXT")]
    earlier_prompt: Option<Vec<String>>,
    /// A signature that the hidden tests need; can be repeated
    #[arg(long, value_name = "TEXT")]
    interface: Option<Vec<String>>,
    /// Why the turn went wrong
    #[arg(long, value_parser = word::<Cause>())]
    cause: Option<Cause>,
    /// How hard the task is
    #[arg(long, value_parser = word::<Difficulty>())]
    difficulty: Option<Difficulty>,
    /// The kind of work
    #[arg(long, value_name = "TYPE", value_parser = word::<TaskType>())]
    task_type: Option<TaskType>,
    /// The side to move a case to
    #[arg(long, value_parser = word::<Split>())]
    split: Option<Split>,
    /// A remote address or a folder
    #[arg(long, value_name = "REPO")]
    repository: Option<String>,
    /// Where the work starts
    #[arg(long)]
    commit: Option<String>,
    /// A git patch to apply on that commit first
    #[arg(long, value_name = "FILE", value_parser = file_text)]
    start_patch: Option<String>,
    /// The commit that holds the right result
    #[arg(long, value_name = "COMMIT")]
    reference_commit: Option<String>,
    /// A git patch from the start to the right result
    #[arg(long, value_name = "FILE", value_parser = file_text)]
    reference_patch: Option<String>,
    /// A hidden test file, which is taken from the reference; can be repeated
    #[arg(long, value_name = "PATH")]
    test: Option<Vec<String>>,
    /// A part of the code that the task is about; can be repeated
    #[arg(long, value_name = "NAME")]
    module: Option<Vec<String>>,
    /// A command that installs what the check needs
    #[arg(long, value_name = "COMMAND")]
    setup: Option<String>,
    /// A command that exits with 0 when the work is right
    #[arg(long, value_name = "COMMAND")]
    check: Option<String>,
    /// Add an assertion: run:TEXT, edit:GLOB or add:TEXT; can be repeated
    #[arg(long, value_name = "DEED", value_parser = deed)]
    must: Vec<(Subject, String)>,
    /// Add an assertion against such a deed; can be repeated
    #[arg(long, value_name = "DEED", value_parser = deed)]
    must_not: Vec<(Subject, String)>,
    /// What the judge holds a trial to
    #[arg(long, value_name = "TEXT")]
    rubric: Option<String>,
    /// What a good result is
    #[arg(long, value_name = "TEXT")]
    expected: Option<String>,
    /// A call that a good run makes, such as {"kind":"edit","target":"cart.py"}; can be repeated
    #[arg(long, value_name = "JSON", value_parser = call)]
    expected_call: Option<Vec<ExpectedCall>>,
    /// Add a mistake to watch for; can be repeated
    #[arg(long, value_name = "TEXT")]
    pitfall: Option<Vec<String>>,
    /// Add a reason why the case may be unfair; can be repeated
    #[arg(long, value_name = "WORD")]
    flag: Option<Vec<String>>,
    /// Empty a field first, such as flags or start_patch; can be repeated
    #[arg(long, value_name = "FIELD")]
    clear: Option<Vec<String>>,
}

impl From<LabelFlags> for CaseLabels {
    fn from(flags: LabelFlags) -> Self {
        let all = |expect, deeds: Vec<(Subject, String)>| {
            deeds.into_iter().map(move |(subject, pattern)| Assertion { expect, subject, pattern })
        };
        let assertions: Vec<_> = all(Expect::Must, flags.must).chain(all(Expect::MustNot, flags.must_not)).collect();
        Self {
            prompt: flags.prompt,
            earlier_prompts: flags.earlier_prompt,
            interface: flags.interface,
            cause: flags.cause,
            difficulty: flags.difficulty,
            task_type: flags.task_type,
            split: flags.split,
            repository: flags.repository,
            commit: flags.commit,
            start_patch: flags.start_patch,
            reference_commit: flags.reference_commit,
            reference_patch: flags.reference_patch,
            tests: flags.test,
            modules: flags.module,
            setup: flags.setup,
            check: flags.check,
            rubric: flags.rubric,
            expected: flags.expected,
            expected_calls: flags.expected_call,
            pitfalls: flags.pitfall,
            assertions: (!assertions.is_empty()).then_some(assertions),
            flags: flags.flag,
            clear: flags.clear,
        }
    }
}

pub(super) fn word<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantNames + FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|word| word.parse())
}

fn file_text(path: &str) -> std::io::Result<String> {
    std::fs::read_to_string(path)
}

fn deed(text: &str) -> Result<(Subject, String), &'static str> {
    let parts = text.split_once(':').and_then(|(subject, pattern)| Some((subject.parse().ok()?, pattern.to_owned())));
    parts.ok_or("write it as run:TEXT, edit:GLOB or add:TEXT")
}

fn call(json: &str) -> serde_json::Result<ExpectedCall> {
    serde_json::from_str(json)
}
