//! Which column means what.

use itertools::Itertools;
use tracewheel_analytics::Record;

use super::row::Row;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Field {
    Session,
    Case,
    Commit,
    Branch,
    Run,
    Trial,
    Model,
    Project,
    Source,
    RecordedAt,
    Passed,
    Score,
    Reworked,
    Reverted,
    Minutes,
    Hours,
}

/// Each field's names as [`fold`] leaves them. Where a sheet has several, the first here is used.
const NAMES: [(Field, &str); 16] = [
    (Field::Session, "sessionid session rootsessionid nativesessionid agentsession conversationid threadid"),
    (Field::Case, "caseid case instanceid taskid task testcase problemid"),
    (Field::Commit, "commit commitsha commithash commitid sha hash gitcommit gitsha headsha headrefoid revision"),
    (Field::Branch, "branch branchname gitbranch headbranch headref headrefname sourcebranch"),
    (Field::Run, "runid run"),
    (Field::Trial, "trial trialname trialid"),
    (Field::Model, "model modelname"),
    (Field::Project, "repository repo project"),
    (Field::Source, "source"),
    (
        Field::RecordedAt,
        "recordedat reviewedat reviewedon reviewdate datereviewed decidedat mergedat closedat updatedat date timestamp",
    ),
    (
        Field::Passed,
        "passed pass passfail ispassed accepted approved verdict outcome result reviewresult merged ismerged \
         resolved success decision reviewstatus status state",
    ),
    (Field::Score, "score reward grade rating reviewscore"),
    (Field::Reworked, "reworked rework isreworked neededrework needsrework reworkneeded reworkrounds changesrequested"),
    (Field::Reverted, "reverted revert isreverted rolledback rollback regression causedregression"),
    (
        Field::Minutes,
        "interventionminutes interventionmin interventionmins humanminutes reviewminutes reviewtimemin \
         reviewtimeminutes minutesspent timespentmin timespentminutes timemin minutes mins",
    ),
    (Field::Hours, "interventionhours interventionh humanhours reviewhours hoursspent timespenth timespenthours hours"),
];
const KEYS: [Field; 4] = [Field::Session, Field::Case, Field::Commit, Field::Branch];
const VERDICTS: [Field; 6] =
    [Field::Passed, Field::Score, Field::Reworked, Field::Reverted, Field::Minutes, Field::Hours];

pub(super) const WANTED: &str = "a column that names the work (session, case, commit or branch) and one with a \
                                 verdict (passed, score, reworked, reverted or intervention_minutes)";

/// The text in lower case, without spaces or punctuation.
pub(super) fn fold(text: &str) -> String {
    text.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

pub(super) struct Header {
    names: Vec<String>,
    columns: Vec<(Field, usize)>,
}

impl Header {
    /// None for a row that is no header.
    pub(super) fn of(names: &[String]) -> Option<Self> {
        let folded = names.iter().map(|name| fold(name)).collect_vec();
        let find = |names: &str| names.split(' ').find_map(|name| folded.iter().position(|found| found == name));
        let mut columns = NAMES.iter().filter_map(|(field, names)| Some((*field, find(names)?))).collect_vec();
        let has = |fields: &[Field]| columns.iter().any(|(field, _)| fields.contains(field));
        if !has(&VERDICTS) {
            return None;
        }
        // Beside another key, `id` is the review's own.
        if !has(&KEYS) {
            columns.insert(0, (Field::Session, find("id")?));
        }
        Some(Self { names: names.to_vec(), columns })
    }

    /// A used name that two columns have.
    pub(super) fn repeated(&self) -> Option<&str> {
        let is_repeated = |name: &&str| self.names.iter().filter(|other| fold(other) == fold(name)).count() > 1;
        self.columns.iter().map(|&(_, column)| &*self.names[column]).find(is_repeated)
    }

    fn column(&self, field: Field) -> Option<usize> {
        self.columns.iter().find(|(found, _)| *found == field).map(|&(_, column)| column)
    }

    pub(super) fn cell<'a>(&self, row: &'a Row, field: Field) -> Option<&'a str> {
        row.cells.get(self.column(field)?).map(String::as_str)
    }

    /// The field's name as the sheet spells it.
    pub(super) fn name(&self, field: Field) -> &str {
        self.column(field).map_or("", |column| &self.names[column])
    }

    pub(super) fn width(&self) -> usize {
        self.names.len()
    }

    /// The sheet's name for each field that it has.
    pub(super) fn used(&self) -> Record {
        self.columns.iter().map(|&(field, _)| (<&str>::from(field).to_owned(), self.name(field).into())).collect()
    }

    pub(super) fn ignored(&self) -> Vec<&str> {
        let unused = self.names.iter().enumerate().filter(|(at, _)| self.columns.iter().all(|(_, used)| used != at));
        unused.map(|(_, name)| name.as_str()).filter(|name| !name.is_empty()).collect()
    }
}
