//! Finds the commits that hold a session's lines. Each line that a commit adds goes to at most one session.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use itertools::Itertools;

use super::files::Step;
use super::history::Id;
use super::lines::Lines;
use super::versions::{FEW_LINES, Versions};
use super::written::Piece;

/// So many rare lines in common are no coincidence, whatever else the two have.
pub(super) const MANY_LINES: usize = 10;
/// A few long lines count if they are one in so many of those that the commit could have held.
const SMALL_SHARE: usize = 8;

/// The part of one piece that one commit holds.
pub(super) struct Credit<'a> {
    pub(super) commit: Id,
    pub(super) at: i64,
    /// Its position among the session's.
    pub(super) piece: usize,
    /// The file that gained the lines, which is another one if they were moved.
    pub(super) path: &'a str,
    pub(super) standing: Lines,
    pub(super) replaced: Lines,
    removed: Lines,
}

impl Credit<'_> {
    pub(super) fn written(&self) -> usize {
        self.standing.len() + self.replaced.len()
    }
}

/// What a commit did to one file, less what sessions have been credited with.
#[derive(Clone)]
struct Offer<'a> {
    gained: Lines,
    lost: Lines,
    before: &'a Lines,
    is_deleted: bool,
}

/// One commit's files, by path.
struct Offers<'a> {
    step: &'a Step,
    files: BTreeMap<&'a str, Offer<'a>>,
    /// The file that gained each rare line.
    rare: HashMap<u32, &'a str>,
}

/// How far a commit agrees with what a session had done by then.
#[derive(Clone, Copy, Default)]
struct Overlap {
    /// The session's standing lines, and the lines of others that it removed.
    written: usize,
    taken: usize,
    /// Its standing lines in the commit's files that no earlier commit holds.
    near: usize,
    /// Its standing lines that the commit adds, and its removals that the commit makes.
    added: usize,
    removed: usize,
    /// The matches that are rare and new to their file, and the long ones among those.
    rare: usize,
    long: usize,
}

impl Overlap {
    /// In thousandths.
    fn share(self) -> usize {
        1000 * (self.added + self.removed) / (self.written + self.taken).max(1)
    }

    /// Removals count alone only for work that adds nothing, since anybody's rewrite removes the same lines.
    fn is_convincing(self, is_tied: bool, has_commit: bool) -> bool {
        let Self { written, taken, near, added, removed, rare, long } = self;
        let changed = added + removed;
        let has_own_words = long >= MANY_LINES || (long >= FEW_LINES && SMALL_SHARE * long >= near);
        let has_most_of_its_files = 2 * added >= near && (rare >= FEW_LINES || (has_commit && long > 0));
        let has_most = rare > 0 && 2 * changed >= written + taken;
        let has_all = if written > 0 { added >= written } else { 2 * removed > taken };
        let has_some = rare > 0 || (changed > 0 && 2 * changed >= near);
        has_own_words || has_most_of_its_files || has_most || has_all || (is_tied && has_some)
    }
}

pub(super) struct Matcher<'a> {
    sessions: &'a [Vec<Piece<'a>>],
    versions: &'a Versions<'a>,
    /// The sessions that changed a line in a file. A rare line is also under no file.
    by_line: HashMap<(Option<&'a str>, u32), Vec<usize>>,
}

impl<'a> Matcher<'a> {
    pub(super) fn new(sessions: &'a [Vec<Piece<'a>>], versions: &'a Versions<'a>) -> Self {
        let mut by_line: HashMap<(Option<&'a str>, u32), Vec<usize>> = HashMap::new();
        for (session, pieces) in sessions.iter().enumerate() {
            for piece in pieces {
                let lines = piece.standing.iter().chain(piece.replaced.iter()).chain(piece.removed.iter());
                for line in lines.filter(|&line| versions.is_seen(line)) {
                    for path in [Some(piece.path), None].into_iter().filter(|p| p.is_some() || versions.is_rare(line)) {
                        let known = by_line.entry((path, line)).or_default();
                        if known.last() != Some(&session) {
                            known.push(session);
                        }
                    }
                }
            }
        }
        Self { sessions, versions, by_line }
    }

    /// Each session's credits, in the order of the steps. A commit that is tied to a session in another way
    /// needs fewer of its lines.
    pub(super) fn credits(
        &self,
        steps: impl Iterator<Item = &'a Step>,
        is_tied: impl Fn(usize, Id) -> bool,
    ) -> Vec<Vec<Credit<'a>>> {
        let mut left = self.sessions.to_vec();
        let mut all: Vec<Vec<Credit<'a>>> = left.iter().map(|_| Vec::new()).collect();
        for step in steps {
            let mut offers = self.offers(step);
            // Of two attempts at one task, the one that the commit holds more of is served first, else the later.
            let ranks = self.candidates(&offers).into_iter().filter_map(|session| {
                let (overlap, credits) = self.claim(session, &left[session], &offers);
                let latest = credits.iter().map(|credit| left[session][credit.piece].at).max()?;
                Some((is_tied(session, step.commit), overlap.share(), latest, session))
            });
            for (is_tied, _, _, session) in ranks.sorted().rev() {
                let (overlap, credits) = self.claim(session, &left[session], &offers);
                if overlap.is_convincing(is_tied, !all[session].is_empty()) {
                    for credit in &credits {
                        spend(credit, &mut left[session][credit.piece], &mut offers);
                    }
                    all[session].extend(credits);
                }
            }
        }
        all
    }

    fn offers(&self, step: &'a Step) -> Offers<'a> {
        let versions = self.versions;
        let mut offers = Offers { step, files: BTreeMap::new(), rare: HashMap::new() };
        for change in step.changes.iter().filter(|change| versions.follows(&change.path)) {
            let (before, after) = (versions.of(change.old.as_deref()), versions.of(change.new.as_deref()));
            let (path, gained, lost) = (change.path.as_str(), after.without(before), before.without(after));
            offers.rare.extend(gained.iter().filter(|&line| versions.is_rare(line)).map(|line| (line, path)));
            offers.files.insert(path, Offer { gained, lost, before, is_deleted: change.new.is_none() });
        }
        offers
    }

    fn candidates(&self, offers: &Offers<'a>) -> BTreeSet<usize> {
        let mut keys: Vec<(Option<&'a str>, u32)> = offers.rare.keys().map(|&line| (None, line)).collect();
        for (&path, offer) in &offers.files {
            keys.extend(offer.gained.iter().chain(offer.lost.iter()).map(|line| (Some(path), line)));
        }
        keys.iter().filter_map(|key| self.by_line.get(key)).flatten().copied().collect()
    }

    /// What a commit holds of the pieces that earlier commits have left.
    fn claim(&self, session: usize, left: &[Piece<'a>], offers: &Offers<'a>) -> (Overlap, Vec<Credit<'a>>) {
        let Step { commit, at, .. } = *offers.step;
        let (mut overlap, mut credits) = (Overlap::default(), Vec::new());
        let due = left.partition_point(|piece| piece.at <= at);
        for piece in &self.sessions[session][..due] {
            overlap.written += piece.standing.len();
            overlap.taken += piece.removed.len();
        }

        let mut open: HashMap<&'a str, Offer<'a>> = HashMap::new();
        for edited in left[..due].iter().map(|piece| piece.path).unique() {
            let positions = (0..due).rev().filter(|&position| left[position].path == edited).collect_vec();
            let standing: Lines = positions.iter().flat_map(|&position| left[position].standing.iter()).collect();
            let targets = self.targets(edited, &standing, offers);
            if targets.is_empty() {
                continue;
            }
            overlap.near += standing.len();
            for position in positions {
                let mut piece = left[position].clone();
                for &path in &targets {
                    let offer = open.entry(path).or_insert_with(|| offers.files[path].clone());
                    let standing = piece.standing.pair_off(&mut offer.gained);
                    let replaced = piece.replaced.pair_off(&mut offer.gained);
                    let removed = piece.removed.pair_off(&mut offer.lost);
                    let matches = standing.and(&replaced);
                    for line in matches.iter().dedup().filter(|&l| self.versions.is_rare(l) && !offer.before.has(l)) {
                        overlap.rare += 1;
                        overlap.long += usize::from(self.versions.is_long(line));
                    }
                    overlap.added += standing.len();
                    overlap.removed += removed.len();
                    if !(matches.is_empty() && removed.is_empty()) {
                        credits.push(Credit { commit, at, piece: position, path, standing, replaced, removed });
                    }
                }
            }
        }
        (overlap, credits)
    }

    /// The edited file if the commit changes it, then the files that its lines were moved to.
    fn targets(&self, edited: &'a str, standing: &Lines, offers: &Offers<'a>) -> Vec<&'a str> {
        let own = offers.files.get(edited);
        let is_missing = |&line: &u32| self.versions.is_rare(line) && own.is_none_or(|own| !own.gained.has(line));
        let missing = standing.iter().dedup().filter(is_missing).collect_vec();
        let elsewhere = missing.iter().filter_map(|line| offers.rare.get(line).copied()).counts();
        let is_move = |found: usize| {
            found >= MANY_LINES
                || (found >= FEW_LINES && 2 * found >= missing.len())
                || own.is_some_and(|own| own.is_deleted)
        };
        let moves = elsewhere.into_iter().filter(|&(path, found)| path != edited && is_move(found));
        own.map(|_| edited).into_iter().chain(moves.map(|(path, _)| path).sorted()).collect()
    }
}

fn spend(credit: &Credit, piece: &mut Piece, offers: &mut Offers) {
    piece.standing = piece.standing.without(&credit.standing);
    piece.replaced = piece.replaced.without(&credit.replaced);
    piece.removed = piece.removed.without(&credit.removed);
    if let Some(offer) = offers.files.get_mut(credit.path) {
        offer.gained = offer.gained.without(&credit.standing).without(&credit.replaced);
        offer.lost = offer.lost.without(&credit.removed);
    }
}
