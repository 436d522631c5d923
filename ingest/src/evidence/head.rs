//! What is known of a session as a whole.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use tracewheel_store::{Channel, SessionRole, Time};

use crate::meaning::home_user;

pub(crate) const NAME_BYTES: usize = 1 << 10;
/// The accounts of machine images and containers, under which a whole team would pass for one person.
pub(crate) const SHARED_LOGINS: [&str; 8] =
    ["ubuntu", "ec2-user", "vscode", "node", "codespace", "gitpod", "runner", "Shared"];

/// One session as seen through one channel. Several files can each know a part of it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Head {
    /// The store's `session_id`; see [`session_id`].
    pub(crate) id: String,
    pub(crate) channel: Channel,
    pub(crate) native_id: Option<String>,
    pub(crate) agent: Option<String>,
    pub(crate) format: Option<String>,
    pub(crate) role: SessionRole,
    /// The source leaves out the calls that the agent refused as invalid.
    pub(crate) hides_invalid_calls: bool,
    /// The source never says how a call ended.
    #[serde(skip_serializing_if = "super::is_default")]
    pub(crate) omits_results: bool,
    pub(crate) parent: Option<String>,
    /// The root session, where that is not the parent. The parent's log may be absent.
    pub(crate) root: Option<String>,
    /// The key of the parent's call that started this session.
    pub(crate) spawned_by: Option<String>,
    /// Sessions whose records this log may repeat under the same keys, whatever their times.
    pub(crate) copies_from: BTreeSet<String>,
    /// The sender named no session, so this is one trace, which may be part of a session that it has a tie with.
    #[serde(skip_serializing_if = "super::is_default")]
    pub(crate) is_fragment: bool,
    /// Hashes of the traces, responses and calls by which fragments find their session, and other marks
    /// that put it in one session group with a session that it cannot name. For an agent's
    /// own log of a benchmark trial, the trial's id.
    #[serde(skip_serializing_if = "super::is_default")]
    pub(crate) ties: BTreeSet<String>,
    /// When it was given a plan to carry out in a cleared context. A tie leads to the session that made the plan.
    #[serde(skip_serializing_if = "super::is_default")]
    pub(crate) plan_starts: BTreeSet<Time>,
    /// How many calls a sub-agent in the background made, as its parent was told.
    #[serde(skip_serializing_if = "super::is_default")]
    pub(crate) reported_calls: Option<u32>,
    pub(crate) user: Option<String>,
    pub(crate) cwd: Option<String>,
    /// The pseudonym in `cwd`, where it stands for one of [`SHARED_LOGINS`]. Deriving has no key to tell that by.
    #[serde(skip_serializing_if = "super::is_default")]
    pub(crate) shared_login: Option<String>,
    /// The remote's address, or just a name.
    pub(crate) repository: Option<String>,
    /// What git said of `cwd` on the machine that read the log.
    pub(crate) local_repository: Option<String>,
    /// What that machine's reflog said: a prompt's time, since when HEAD had then stood at a commit, and the commit.
    #[serde(skip_serializing_if = "super::is_default")]
    pub(crate) standings: BTreeSet<(Time, Time, String)>,
    pub(crate) branch: Option<String>,
    /// When it moved to another branch, and that branch. An empty name says that the rest were not kept.
    #[serde(skip_serializing_if = "super::is_default")]
    pub(crate) switches: Vec<(Time, String)>,
    /// When the agent first linked it to a pull request, and the name of that.
    #[serde(skip_serializing_if = "super::is_default")]
    pub(crate) pull_requests: Vec<(Option<Time>, String)>,
    pub(crate) commit: Option<String>,
    /// The model of the responses that name none.
    pub(crate) model: Option<String>,
    pub(crate) agent_version: Option<String>,
    /// The start of a session that has no timed record.
    pub(crate) started_at: Option<Time>,
    pub(crate) instructions_hash: Option<u64>,
    pub(crate) mcp_servers: BTreeSet<String>,
    pub(crate) tags: BTreeMap<String, String>,
    pub(crate) trial: Trial,
    pub(crate) verdict: Option<Verdict>,
    pub(crate) labels: Labels,
}

/// A session's place in a benchmark run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Trial {
    pub(crate) run: Option<String>,
    pub(crate) dataset: Option<String>,
    pub(crate) case: Option<String>,
    pub(crate) name: Option<String>,
}

/// An outcome that the log itself reports.
#[derive(Clone, Debug, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
pub(crate) struct Verdict {
    pub(crate) at: Option<Time>,
    pub(crate) passed: Option<bool>,
    pub(crate) score: Option<f64>,
}

/// What the person who ingests says of the logs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Labels {
    pub user: Option<String>,
    pub run: Option<String>,
    pub dataset: Option<String>,
    pub case: Option<String>,
    pub trial: Option<String>,
    /// The model of the logs that name none.
    pub model: Option<String>,
    pub tags: BTreeMap<String, String>,
}

/// The store's id for a session: a UUID as it is, since people search for it, and anything else
/// behind its scope, since two agents can both number their sessions from 1.
pub(crate) fn session_id(scope: &str, native: &str) -> String {
    let is_uuid = native.len() == 36
        && native.bytes().enumerate().all(|(index, byte)| match index {
            8 | 13 | 18 | 23 => byte == b'-',
            _ => byte.is_ascii_hexdigit(),
        });
    if is_uuid { native.to_owned() } else { format!("{scope}:{native}") }
}

/// Where two files disagree, the smaller value wins: any rule will do that ignores their order.
fn agree<T: Ord>(mine: &mut Option<T>, theirs: Option<T>) {
    *mine = mine.take().into_iter().chain(theirs).min();
}

fn unite<T: Ord>(mine: &mut Vec<T>, theirs: Vec<T>) {
    mine.extend(theirs);
    mine.sort();
    mine.dedup();
}

impl Head {
    /// A main session of an agent.
    pub(crate) fn new(agent: &str, native_id: &str) -> Self {
        Self {
            id: session_id(agent, native_id),
            native_id: Some(native_id.to_owned()),
            agent: Some(agent.to_owned()),
            ..Self::default()
        }
    }

    /// Makes it a sub-agent of the session with this id, or with None a main session.
    pub(crate) fn with_parent(self, parent: Option<String>) -> Self {
        Self { role: if parent.is_some() { SessionRole::Subagent } else { SessionRole::Main }, parent, ..self }
    }

    /// Whose session it is: as the person who ingests says, else as the log does, else by its folder.
    pub(crate) fn owner(&self) -> Option<&str> {
        self.labels.user.as_deref().or(self.user.as_deref()).or_else(|| self.login())
    }

    /// The person in whose home folder it ran.
    pub(crate) fn login(&self) -> Option<&str> {
        let login = self.cwd.as_deref().and_then(home_user)?;
        (!SHARED_LOGINS.contains(&login) && self.shared_login.as_deref() != Some(login)).then_some(login)
    }

    /// The commit at a prompt's time. A reflog only ever loses moves, so of two readings the later move holds.
    pub(crate) fn commit_at(&self, time: Time) -> Option<&str> {
        let from = self.standings.range((time, Time(i64::MIN), String::new())..);
        from.take_while(|(at, ..)| *at == time).last().map(|(.., commit)| commit.as_str())
    }

    /// The ids by which this session belongs with others.
    pub(crate) fn links(&self) -> impl Iterator<Item = &String> {
        [&self.id].into_iter().chain(&self.parent).chain(&self.root).chain(&self.copies_from).chain(&self.ties)
    }

    /// Adds what `newer` knows. Only labels depend on the order: the ones given last hold.
    pub(crate) fn merge(&mut self, newer: Self) {
        self.role = self.role.max(newer.role);
        self.hides_invalid_calls |= newer.hides_invalid_calls;
        self.omits_results |= newer.omits_results;
        for (mine, theirs) in [
            (&mut self.native_id, newer.native_id),
            (&mut self.agent, newer.agent),
            (&mut self.format, newer.format),
            (&mut self.parent, newer.parent),
            (&mut self.root, newer.root),
            (&mut self.spawned_by, newer.spawned_by),
            (&mut self.user, newer.user),
            (&mut self.cwd, newer.cwd),
            (&mut self.shared_login, newer.shared_login),
            (&mut self.repository, newer.repository),
            (&mut self.local_repository, newer.local_repository),
            (&mut self.branch, newer.branch),
            (&mut self.commit, newer.commit),
            (&mut self.model, newer.model),
            (&mut self.agent_version, newer.agent_version),
            (&mut self.trial.run, newer.trial.run),
            (&mut self.trial.dataset, newer.trial.dataset),
            (&mut self.trial.case, newer.trial.case),
            (&mut self.trial.name, newer.trial.name),
        ] {
            agree(mine, theirs);
        }
        agree(&mut self.started_at, newer.started_at);
        agree(&mut self.instructions_hash, newer.instructions_hash);
        self.copies_from.extend(newer.copies_from);
        self.is_fragment |= newer.is_fragment;
        self.ties.extend(newer.ties);
        self.plan_starts.extend(newer.plan_starts);
        self.standings.extend(newer.standings);
        unite(&mut self.switches, newer.switches);
        unite(&mut self.pull_requests, newer.pull_requests);
        self.reported_calls = self.reported_calls.max(newer.reported_calls);
        self.mcp_servers.extend(newer.mcp_servers);
        for (key, value) in newer.tags {
            let smaller = self.tags.remove(&key).into_iter().chain([value]).min();
            self.tags.extend(smaller.map(|value| (key, value)));
        }
        if newer.verdict > self.verdict {
            self.verdict = newer.verdict;
        }

        let labels = &mut self.labels;
        labels.user = newer.labels.user.or(labels.user.take());
        labels.run = newer.labels.run.or(labels.run.take());
        labels.dataset = newer.labels.dataset.or(labels.dataset.take());
        labels.case = newer.labels.case.or(labels.case.take());
        labels.trial = newer.labels.trial.or(labels.trial.take());
        labels.model = newer.labels.model.or(labels.model.take());
        labels.tags.extend(newer.labels.tags);
    }

    /// The fields that are copied into many rows, and so are held to [`NAME_BYTES`].
    pub(crate) fn names_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let Self { agent, user, cwd, repository, local_repository, model, agent_version, trial, .. } = self;
        [agent, user, cwd, repository, local_repository, model, agent_version, &mut trial.run, &mut trial.dataset]
            .into_iter()
            .flatten()
            .chain(&mut self.branch)
            .chain(self.switches.iter_mut().map(|(_, name)| name))
            .chain(self.pull_requests.iter_mut().map(|(_, name)| name))
    }

    /// Every field that came from the log as free text.
    pub(crate) fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let Trial { run, dataset, case, name } = &mut self.trial;
        let fields = [
            &mut self.agent,
            &mut self.user,
            &mut self.cwd,
            &mut self.repository,
            &mut self.local_repository,
            &mut self.branch,
            &mut self.commit,
            &mut self.model,
            &mut self.agent_version,
            run,
            dataset,
            case,
            name,
        ];
        let switches = self.switches.iter_mut().map(|(_, name)| name);
        let pull_requests = self.pull_requests.iter_mut().map(|(_, name)| name);
        let tags = self.tags.values_mut().chain(self.labels.tags.values_mut());
        fields.into_iter().flatten().chain(switches).chain(pull_requests).chain(tags)
    }
}
