//! Finds the root session that a reviewer means by an id, a case, a commit or a branch.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use itertools::Itertools;
use tracewheel_store::tables::{Event, LineHashes, Session};
use tracewheel_store::{EventKind, Time};

const SHORTEST_ID_PREFIX: usize = 8;
const SHORTEST_HASH: usize = 7;
const CANDIDATES_NAMED: usize = 3;
/// Everybody works on these, so the one stored session that did need not be the one meant.
const SHARED_BRANCHES: [&str; 5] = ["main", "master", "trunk", "develop", "head"];

/// A commit that a session made.
pub(super) struct Made {
    /// Hexadecimal digits only, so git can read it as nothing else.
    pub(super) hash: String,
    pub(super) at: Option<Time>,
}

pub(super) struct Root {
    pub(super) session: Session,
    /// Its commits and its sub-agents', in order.
    pub(super) commits: Vec<Made>,
    /// Its edits and its sub-agents', in order.
    pub(super) edits: Vec<LineHashes>,
}

/// Positions among the roots.
type Candidates = BTreeSet<usize>;
/// By a name in lower case.
type Index = BTreeMap<String, Candidates>;

/// The store's root sessions, under each name that they go by.
#[derive(Default)]
pub struct Sessions {
    pub(super) roots: Vec<Root>,
    ids: Index,
    cases: Index,
    commits: Index,
    branches: Index,
}

/// What a row says of its session.
pub(super) struct Keys<'a> {
    pub(super) session: Option<&'a str>,
    pub(super) case: Option<&'a str>,
    pub(super) commit: Option<&'a str>,
    pub(super) branch: Option<&'a str>,
    pub(super) run: Option<&'a str>,
    pub(super) trial: Option<&'a str>,
    pub(super) model: Option<&'a str>,
    pub(super) project: Option<&'a str>,
}

pub(super) enum Miss {
    Unmatched(String),
    Ambiguous(String),
}

impl Sessions {
    pub fn new(sessions: Vec<Session>, events: Vec<Event>) -> Self {
        let add = |index: &mut Index, name: &str, root| index.entry(name.to_lowercase()).or_default().insert(root);
        let (roots, others): (Vec<_>, Vec<_>) = sessions.into_iter().partition(|s| s.session_id == s.root_session_id);
        let mut all = Self::default();
        let mut positions = HashMap::new();
        for (root, session) in roots.into_iter().sorted_by(|a, b| a.session_id.cmp(&b.session_id)).enumerate() {
            positions.insert(session.session_id.clone(), root);
            add(&mut all.ids, &session.session_id, root);
            add(&mut all.ids, &session.native_session_id, root);
            if let Some(case) = &session.case_id {
                add(&mut all.cases, case, root);
            }
            if let Some(branch) = &session.branch {
                add(&mut all.branches, &branch_name(branch), root);
            }
            all.roots.push(Root { session, commits: Vec::new(), edits: Vec::new() });
        }
        for session in others {
            if let Some(&root) = positions.get(&session.root_session_id) {
                add(&mut all.ids, &session.session_id, root);
            }
        }
        for event in events.into_iter().filter(|event| event.kind == EventKind::Commit).sorted_by_key(|e| e.seq) {
            if let (Some(&root), Some(hash)) = (positions.get(&event.root_session_id), event.detail)
                && is_hash(&hash)
            {
                add(&mut all.commits, &hash, root);
                all.roots[root].commits.push(Made { hash: hash.to_lowercase(), at: event.started_at });
            }
        }
        all
    }

    pub fn with_edits(mut self, edits: Vec<LineHashes>) -> Self {
        for edit in edits.into_iter().sorted_by_key(|edit| edit.seq) {
            if let Ok(root) = self.roots.binary_search_by(|root| root.session.session_id.cmp(&edit.root_session_id)) {
                self.roots[root].edits.push(edit);
            }
        }
        self
    }

    /// The position of the only root that has a whole id, itself or in a sub-agent.
    pub(super) fn position_of(&self, id: &str) -> Option<usize> {
        self.ids.get(&id.to_lowercase()).filter(|roots| roots.len() == 1)?.first().copied()
    }

    pub(super) fn find(&self, keys: &Keys) -> Result<&str, Miss> {
        let (named, candidates) = self.candidates(keys)?;
        let sessions = candidates.iter().map(|&root| &self.roots[root].session);
        // An id or a hash is unique to one piece of work. A case's or a branch's name is not.
        let is_settled = candidates.len() == 1 && (keys.session.is_some() || self.by_commit(keys.commit).is_some());
        let ids = sessions.filter(|session| is_settled || keys.fit(session)).map(|s| &*s.session_id).collect_vec();
        match ids[..] {
            [id] => Ok(id),
            [] => Err(Miss::Unmatched(format!("no session with {named} has the row's project, run, trial and model"))),
            _ => Err(Miss::Ambiguous(format!(
                "{} sessions have {named}, among them {}; add a session, commit, run or trial column",
                ids.len(),
                ids.iter().take(CANDIDATES_NAMED).join(", ")
            ))),
        }
    }

    /// The keys that named some session, in words, and the sessions that they all agree on.
    fn candidates(&self, keys: &Keys) -> Result<(String, Candidates), Miss> {
        let exact = |index: &Index, name: &str| index.get(&name.to_lowercase()).cloned();
        if let Some(id) = keys.session {
            let begun = || starting_with(&self.ids, &id.to_lowercase()).filter(|_| id.len() >= SHORTEST_ID_PREFIX);
            let found = exact(&self.ids, id).or_else(begun).map(|found| (format!("id `{id}`"), found));
            return found.ok_or_else(|| Miss::Unmatched(format!("no session has id `{id}`")));
        }
        let branch = keys.branch.map(branch_name);
        let is_shared = branch.as_deref().is_some_and(|name| SHARED_BRANCHES.contains(&name));
        let by_commit = self.by_commit(keys.commit);
        // A log has the branch that a session began on, which need not be the one that it committed to.
        let by_branch = branch.filter(|_| !is_shared && by_commit.is_none()).and_then(|b| exact(&self.branches, &b));
        let tried = [
            ("case", keys.case, keys.case.and_then(|case| exact(&self.cases, case))),
            ("commit", keys.commit, by_commit),
            ("branch", keys.branch, by_branch),
        ];
        let given = tried
            .into_iter()
            .filter_map(|(kind, key, found)| Some((format!("{kind} `{}`", key?), found)))
            .collect_vec();
        let named = given.iter().filter(|(_, found)| found.is_some()).map(|(key, _)| key).join(" and ");
        match given.iter().filter_map(|(_, found)| found.clone()).reduce(|a, b| &a & &b) {
            Some(found) if !found.is_empty() => Ok((named, found)),
            Some(_) => Err(Miss::Ambiguous(format!("{named} belong to different sessions"))),
            None if given.is_empty() => Err(Miss::Unmatched("it names no session, case, commit or branch".to_owned())),
            None if is_shared && given.len() == 1 => {
                Err(Miss::Ambiguous(format!("{} is shared by all work; add a session or commit column", given[0].0)))
            }
            None => Err(Miss::Unmatched(format!("no session has {}", given.iter().map(|(key, _)| key).join(" or ")))),
        }
    }

    /// Either side may have shortened the hash.
    fn by_commit(&self, commit: Option<&str>) -> Option<Candidates> {
        let hash = Some(last_part(commit?)).filter(|hash| is_hash(hash))?;
        let shorter = (SHORTEST_HASH..hash.len()).filter_map(|length| self.commits.get(&hash[..length]).cloned());
        shorter.chain(starting_with(&self.commits, &hash)).reduce(|a, b| &a | &b)
    }
}

impl Keys<'_> {
    fn fit(&self, session: &Session) -> bool {
        let agree = |key: Option<&str>, stored: &Option<String>| {
            key.zip(stored.as_deref()).is_none_or(|(key, stored)| last_part(key) == last_part(stored))
        };
        // A case is known by its run, and a branch by its repository.
        match session.case_id {
            Some(_) => {
                agree(self.run, &session.run_id)
                    && agree(self.trial, &session.trial)
                    && agree(self.model, &session.model)
            }
            None => agree(self.project, &session.project),
        }
    }
}

fn starting_with(index: &Index, prefix: &str) -> Option<Candidates> {
    let names = index.range(prefix.to_owned()..).take_while(|(name, _)| name.starts_with(prefix));
    Some(names.flat_map(|(_, roots)| roots).copied().collect()).filter(|found: &Candidates| !found.is_empty())
}

pub(super) fn is_hash(text: &str) -> bool {
    (SHORTEST_HASH..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The name that ends a path or an address.
pub(super) fn last_part(text: &str) -> String {
    text.trim_end_matches('/').trim_end_matches(".git").rsplit('/').next().unwrap_or(text).to_lowercase()
}

fn branch_name(text: &str) -> String {
    ["refs/heads/", "refs/remotes/", "origin/"].iter().fold(text, |name, p| name.trim_start_matches(p)).to_lowercase()
}
