//! Draws a team's sums by session. The sizes and failure rates are near those of real logs.

use rand::distr::weighted::WeightedIndex;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::{Binomial, Geometric, StandardNormal};
use tracewheel_analytics::detector::{Measure, Observation, Scale, Series};

const MODELS: usize = 4;
const SESSIONS_PER_WEEK: usize = 200;
const USERS: usize = 20;
const TASKS: [f64; 3] = [0.8, 1.0, 1.25];
/// Each kind's share of the calls, and how often it fails. Edits come first.
const KINDS: [(f64, f64); 4] = [(0.2, 0.06), (0.35, 0.05), (0.15, 0.05), (0.3, 0.05)];
/// Beside the tool failure rate.
const OTHER_RATES: usize = 21;
const SIZES: usize = 8;
const METRICS: usize = 1 + OTHER_RATES + SIZES;
const QUIET_WEEKS: u32 = 4;

/// The log-sd of rates, and of sizes.
const BY_SESSION: f64 = 0.5;
const BY_USER: f64 = 0.3;
const BY_MODEL_AND_WEEK: f64 = 0.05;
const SIZE_BY_SESSION: f64 = 0.4;

/// The series are the tool failure rate, its slices by kind, the other rates, then the sizes.
pub(crate) const FAILURES: usize = 0;
pub(crate) const BY_KIND: std::ops::Range<usize> = 1..1 + KINDS.len();
pub(crate) const EDITS: usize = BY_KIND.start;
pub(crate) const OUTPUT_TOKENS: usize = BY_KIND.end + OTHER_RATES;
/// Series that stand for the headline questions, with their weights. Output tokens are none.
const QUESTIONS: [(usize, f64); 4] =
    [(FAILURES, 0.6), (BY_KIND.end + 12, 0.05), (BY_KIND.end + 17, 0.05), (OUTPUT_TOKENS + 1, 0.05)];
/// The weekly factor of a slow drift, and the weeks that it goes on for.
const SLOW_DRIFT: (f64, u32) = (1.08, 6);
/// The model that a story happens to.
pub(crate) const AFFECTED: u32 = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Story {
    Quiet,
    HarderWork,
    Runaway,
    EditFailures,
    LongerOutput,
    FourthWeek,
    AgentVersion,
    SlowDrift,
    LongQuiet,
}

pub(crate) struct Team {
    story: Story,
    random: ChaCha8Rng,
    pub(crate) last_week: u32,
    pub(crate) series: Vec<Series>,
    /// By session.
    pub(crate) has_new_version: Vec<bool>,
    /// By week, model and metric.
    drift: Vec<[[f64; METRICS]; MODELS]>,
}

impl Team {
    pub(crate) fn draw(story: Story, run: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(run);
        random.set_stream(story as u64);
        let series = |index| {
            let scale = if index < OUTPUT_TOKENS { Scale::Rate } else { Scale::Size };
            let question = QUESTIONS.iter().find(|(series, _)| *series == index).map_or(0.0, |(_, weight)| *weight);
            let measure = Measure { scale, is_higher_worse: true };
            Series { measure, question, observations: Vec::new(), accepted: Vec::new() }
        };
        let mut team = Self {
            story,
            random,
            last_week: match story {
                Story::FourthWeek => QUIET_WEEKS + 3,
                Story::SlowDrift => QUIET_WEEKS + SLOW_DRIFT.1 - 1,
                Story::LongQuiet => QUIET_WEEKS + 7,
                _ => QUIET_WEEKS,
            },
            series: (0..OUTPUT_TOKENS + SIZES).map(series).collect(),
            has_new_version: Vec::new(),
            drift: Vec::new(),
        };
        let habits: [_; USERS] = std::array::from_fn(|_| team.latent());
        for week in 0..=team.last_week {
            let activity = (1..=USERS).map(|rank| (0.5 * team.normal()).exp() / rank as f64);
            let activity = WeightedIndex::new(activity).expect("weights are positive");
            let drift = std::array::from_fn(|_| std::array::from_fn(|_| BY_MODEL_AND_WEEK * team.normal()));
            team.drift.push(drift);
            for index in 0..MODELS * SESSIONS_PER_WEEK {
                let user = team.random.sample(&activity);
                let is_runaway = story == Story::Runaway && week == team.last_week && index == 0;
                team.session(week, (index / SESSIONS_PER_WEEK) as u32, user, &habits[user], is_runaway);
            }
        }
        team
    }

    fn normal(&mut self) -> f64 {
        self.random.sample(StandardNormal)
    }

    /// A standard normal for each metric, any two with a correlation of 0.5.
    fn latent(&mut self) -> [f64; METRICS] {
        let common = self.normal();
        std::array::from_fn(|_| (common + self.normal()) * std::f64::consts::FRAC_1_SQRT_2)
    }

    fn binomial(&mut self, trials: f64, chance: f64) -> f64 {
        self.random.sample(Binomial::new(trials as u64, chance.min(1.0)).expect("a chance is from 0 to 1")) as f64
    }

    fn strikes(&self, stories: &[Story], week: u32, model: u32) -> bool {
        stories.contains(&self.story) && week >= QUIET_WEEKS && model == AFFECTED
    }

    /// The story's factor on edit failures, given the share of sessions with the new version.
    fn edit_factor(&self, week: u32, model: u32, new_version: f64) -> f64 {
        match self.story {
            Story::AgentVersion if week >= QUIET_WEEKS => 1.0 + new_version,
            _ if self.strikes(&[Story::EditFailures, Story::FourthWeek], week, model) => 2.0,
            _ => 1.0,
        }
    }

    /// The story's factor on all failures.
    fn failure_factor(&self, week: u32, model: u32) -> f64 {
        if self.strikes(&[Story::SlowDrift], week, model) {
            SLOW_DRIFT.0.powf((week + 1 - QUIET_WEEKS).into())
        } else {
            1.0
        }
    }

    fn size_factor(&self, series: usize, week: u32, model: u32) -> f64 {
        if series == OUTPUT_TOKENS && self.strikes(&[Story::LongerOutput], week, model) { 1.5 } else { 1.0 }
    }

    fn session(&mut self, week: u32, model: u32, user: usize, habits: &[f64; METRICS], is_runaway: bool) {
        let hard_share = if self.strikes(&[Story::HarderWork], week, model) { 0.7 } else { 0.2 };
        let (is_hard, task) = (self.random.random_bool(hard_share), self.random.random_range(0..TASKS.len()));
        let difficulty = TASKS[task] * if is_hard { 2.0 } else { 1.0 };
        // A user has one of the two hard projects and one of the four easy ones, so these name the project.
        let work = ((2 * user + usize::from(is_hard)) * TASKS.len() + task) as u32;
        let stratum = work + model * (2 * USERS * TASKS.len()) as u32;
        let session = self.has_new_version.len() as u32;
        let has_new_version = week >= QUIET_WEEKS && self.random.random_bool(0.5);
        self.has_new_version.push(has_new_version);

        let (mood, drift) = (self.latent(), self.drift[week as usize][model as usize]);
        // The last term keeps the mean factor at 1.
        let factor = |metric: usize| {
            let variance = BY_SESSION.powi(2) + BY_USER.powi(2) + BY_MODEL_AND_WEEK.powi(2);
            difficulty * (BY_SESSION * mood[metric] + BY_USER * habits[metric] + drift[metric] - variance / 2.0).exp()
        };
        let calls = (36.0 * self.normal().exp()).round().clamp(1.0, 400.0);
        // Each series' numerator, denominator and plain sum.
        let mut sums = [[0.0; 3]; OUTPUT_TOKENS + SIZES];

        let (mut calls_left, mut share_left) = (calls, 1.0);
        for (series, (share, rate)) in BY_KIND.zip(KINDS) {
            let own =
                if series + 1 == BY_KIND.end { calls_left } else { self.binomial(calls_left, share / share_left) };
            (calls_left, share_left) = (calls_left - own, share_left - share);
            let story = if series == EDITS { self.edit_factor(week, model, has_new_version.into()) } else { 1.0 };
            let looped = if series == EDITS && is_runaway { 400.0 } else { 0.0 };
            let failed = self.binomial(own, rate * factor(0) * story * self.failure_factor(week, model)) + looped;
            sums[series] = [failed, own + looped, failed];
            sums[FAILURES] = std::array::from_fn(|part| sums[FAILURES][part] + sums[series][part]);
        }
        for index in 0..OTHER_RATES {
            let rate = 0.001 * 300f64.powf(index as f64 / (OTHER_RATES - 1) as f64);
            let events = self.binomial(calls, rate * factor(1 + index));
            sums[BY_KIND.end + index] = [events, calls, events];
        }
        let turns = 1 + self.random.sample(Geometric::new(1.0 / 3.7).expect("a chance is from 0 to 1"));
        for (index, sums) in sums[OUTPUT_TOKENS..].iter_mut().enumerate() {
            let story = self.size_factor(OUTPUT_TOKENS + index, week, model);
            let median = 1000.0 * difficulty * story * (SIZE_BY_SESSION * mood[1 + OTHER_RATES + index]).exp();
            for _ in 0..turns {
                let size = median * self.normal().exp();
                *sums = [sums[0] + size.ln_1p(), sums[1] + 1.0, sums[2] + size];
            }
        }

        for (index, [numerator, denominator, plain]) in sums.into_iter().enumerate().filter(|(_, sums)| sums[1] > 0.0) {
            let place = Observation { period: week, model, session, work, stratum, ..Observation::default() };
            self.series[index].observations.push(Observation { numerator, denominator, plain, ..place });
        }
    }

    /// A model's true level on like work, up to a constant factor. That week's drift is part of it.
    pub(crate) fn level(&self, series: usize, week: u32, model: u32) -> f64 {
        let story = |metric| if metric == 0 { self.failure_factor(week, model) } else { 1.0 };
        let drift = |metric: usize| story(metric) * self.drift[week as usize][model as usize][metric].exp();
        let (edits, (share, rate)) = (self.edit_factor(week, model, 0.5), KINDS[0]);
        match series {
            FAILURES => drift(0) * (share * rate * edits + KINDS[1..].iter().map(|kind| kind.0 * kind.1).sum::<f64>()),
            EDITS => drift(0) * edits,
            OUTPUT_TOKENS.. => self.size_factor(series, week, model),
            _ => drift(series.saturating_sub(KINDS.len())),
        }
    }
}
