//! A metric as a table, a condition, a numerator and a denominator. Every metric is answered from such a formula.
//! Those of one table can share a pass over it, and be summed in advance.

use std::ops::ControlFlow;

use datafusion::sql::sqlparser::ast::{Expr, SelectItem, SetExpr, Statement, TableFactor, visit_expressions};
use datafusion::sql::sqlparser::dialect::GenericDialect;
use datafusion::sql::sqlparser::parser::Parser;
use itertools::Itertools;
use strum::Display;

use crate::Thresholds;
use crate::metric::Shape;

pub(crate) const ERROR_CLASS: &str = "error_class";
/// Only some agents refuse to edit a file that was not read.
pub(crate) const NOT_READ: &str = "not_read";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Formula {
    pub(crate) table: String,
    condition: String,
    numerator: String,
    denominator: String,
    shape: Shape,
    /// For a size, the steps of its unit that its logarithm counts in.
    steps: Option<u32>,
    /// Whether it counts failures, some of which only one agent can have.
    has_agents_own: bool,
}

/// What a row adds to a metric's sums.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Figure {
    Numerator,
    Denominator,
    /// The part of the denominator whose logs cannot show the numerator.
    LeftOut,
    /// The logarithm of a size.
    Logs,
    /// The part of the numerator that is of the class [`NOT_READ`].
    AgentsOwn,
}

/// A size's logarithm counts in these fine steps of its unit, and anything less than one step is taken as one.
pub(crate) fn steps(unit: &str) -> u32 {
    match unit {
        "usd" => 10_000,
        "minutes" | "rate" | "ratio" => 100,
        _ => 1,
    }
}

/// Whether an expression's value depends on other rows, or it makes more rows.
fn leaves_its_row(expression: &Expr) -> bool {
    match expression {
        Expr::Function(call) => call.over.is_some() || call.name.to_string().to_lowercase().contains("unnest"),
        other => matches!(other, Expr::Subquery(_) | Expr::InSubquery { .. } | Expr::Exists { .. }),
    }
}

impl Formula {
    /// Takes apart a query that only picks rows of one table, and adds its figures to each.
    pub(crate) fn of(sql: &str, unit: &str) -> Option<Self> {
        let parse = |sql: &str| Parser::parse_sql(&GenericDialect {}, sql).ok();
        let statements = parse(sql)?;
        let [Statement::Query(query)] = &statements[..] else { return None };
        let SetExpr::Select(select) = &*query.body else { return None };
        let TableFactor::Table { name: table, .. } = &select.from.first()?.relation else { return None };
        let named = |item: &SelectItem| match item {
            SelectItem::ExprWithAlias { expr, alias } => Some((alias.to_string(), expr.to_string())),
            _ => None,
        };
        let figures: Vec<(String, String)> = select.projection.iter().skip(1).map(named).collect::<Option<_>>()?;
        let condition = select.selection.as_ref().map(Expr::to_string);

        // The parts must give the same tree again. That rules out every other clause, and also any part that
        // sqlparser prints with another meaning, as it does some texts that hold quotes.
        let columns = figures.iter().map(|(name, figure)| format!("{figure} as {name}")).join(", ");
        let filter = condition.as_ref().map(|condition| format!("where {condition}")).unwrap_or_default();
        let is_plain = parse(&format!("select *, {columns} from {table} {filter}"))? == statements;
        let check = |part: &Expr| if leaves_its_row(part) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        if !is_plain || visit_expressions(&**select, check).is_break() {
            return None;
        }

        let figures = figures.iter().map(|(name, figure)| (name.as_str(), figure.as_str())).sorted().collect_vec();
        let (shape, numerator, denominator) = match figures[..] {
            [("denominator", denominator), ("numerator", numerator)] => (Shape::Quotient, numerator, denominator),
            [("value", value)] => (Shape::Size, value, "1"),
            _ => return None,
        };
        let condition = condition.unwrap_or_else(|| "true".to_owned());
        let [numerator, denominator] = [numerator, denominator].map(str::to_owned);
        Some(Self {
            table: table.to_string(),
            condition,
            numerator,
            denominator,
            shape,
            steps: (shape == Shape::Size).then(|| steps(unit)),
            has_agents_own: false,
        })
    }

    /// A query that cannot be taken apart has its own rows as the table.
    pub(super) fn of_rows(sql: &str, unit: &str, shape: Shape) -> Self {
        let [condition, numerator, denominator] = ["true", shape.numerator(), shape.denominator()].map(str::to_owned);
        let table = format!("(\n{sql}\n) as given");
        let steps = (shape == Shape::Size).then(|| steps(unit));
        Self { table, condition, numerator, denominator, shape, steps, has_agents_own: false }
    }

    /// For a metric that has these dimensions in its numerator alone.
    pub(crate) fn split_by(self, splits: &[String]) -> Self {
        let has_agents_own = self.shape == Shape::Quotient && splits.iter().any(|split| split == ERROR_CLASS);
        Self { has_agents_own, ..self }
    }

    /// Its calls of one kind of tool.
    pub(crate) fn of_kind(&self, kind: &'static str) -> Self {
        Self { condition: format!("kind = '{kind}' and ({})", self.condition), ..self.clone() }
    }

    pub(crate) fn shape(&self) -> Shape {
        self.shape
    }

    /// With the thresholds' values in place of their names.
    pub(super) fn under(&self, thresholds: &Thresholds) -> Self {
        let mut filled = self.clone();
        for part in [&mut filled.condition, &mut filled.numerator, &mut filled.denominator] {
            if names_a_setting(part) {
                *part = thresholds.fill(part);
            }
        }
        filled
    }

    /// Whether it names a setting that is known only when a question is asked.
    pub(super) fn awaits_a_setting(&self) -> bool {
        let Self { condition, numerator, denominator, .. } = self.under(&Thresholds::default());
        [condition, numerator, denominator].iter().any(|part| names_a_setting(part))
    }

    /// Those that [`rows`] gives it, each in a column `NAME_FIGURE`.
    pub(super) fn figures(&self) -> impl Iterator<Item = Figure> + use<> {
        let further = [self.steps.map(|_| Figure::Logs), self.has_agents_own.then_some(Figure::AgentsOwn)];
        [Figure::Numerator, Figure::Denominator, Figure::LeftOut].into_iter().chain(further.into_iter().flatten())
    }
}

/// The `$` that ends a pattern names nothing.
fn names_a_setting(sql: &str) -> bool {
    sql.split('$').skip(1).any(|rest| rest.starts_with(|next: char| next.is_ascii_alphabetic()))
}

/// The rows of the one table that some metrics are of, with the [figures](Formula::figures) of each.
/// Null adds nothing to a sum, and `left_out` is null just where a metric is not about the row.
pub(super) fn rows(metrics: &[(&str, &Formula)]) -> String {
    let (mut inner, mut outer) = (String::new(), String::new());
    for (name, Formula { condition, numerator, denominator, steps, has_agents_own, .. }) in metrics {
        // A figure is worked out only where the condition holds, since that may be what keeps it from failing.
        inner += &format!(
            ", case when ({condition}) then case when ({denominator}) is not null then cast(({numerator}) as double) end
                end as {name}_numerator,
            case when ({condition}) then coalesce(cast(({denominator}) as double), 0.0) end as {name}_whole"
        );
        outer += &format!(
            ", case when {name}_numerator is not null then {name}_whole end as {name}_denominator,
            case when {name}_numerator is null then {name}_whole else 0.0 end as {name}_left_out"
        );
        outer.extend(steps.map(|steps| format!(", case when {name}_numerator is not null then ln(greatest({steps} * {name}_numerator, 1)) end as {name}_logs")));
        if *has_agents_own {
            outer +=
                &format!(", case when {ERROR_CLASS} = '{NOT_READ}' then {name}_numerator end as {name}_agents_own");
        }
    }
    let table = metrics.first().map_or("", |(_, formula)| &formula.table);
    let filter = if let [(_, only)] = metrics { only.condition.as_str() } else { "true" };
    format!("select *{outer} from (select *{inner} from {table} where {filter})")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts(sql: &str) -> Option<[String; 4]> {
        Formula::of(sql, "usd").map(|found| [found.table, found.condition, found.numerator, found.denominator])
    }

    #[test]
    fn a_plain_selection_is_taken_apart_however_it_is_laid_out() {
        for sql in [
            "-- unit: usd\nselect\n    *,\n    a > 1 as numerator,\n    2 as denominator\nfrom calls\nwhere b or c\n",
            "SELECT *,2 AS denominator,a>1 numerator /* where d */ FROM calls WHERE b -- and e\n OR c;",
        ] {
            assert_eq!(parts(sql).unwrap(), ["calls", "b OR c", "a > 1", "2"], "{sql}");
        }
        let size = Formula::of("select *, length('it''s from x where y') as value from turns", "usd").unwrap();
        assert_eq!([&*size.numerator, &*size.condition], ["length('it''s from x where y')", "true"]);
        assert_eq!((size.shape, size.steps), (Shape::Size, Some(10_000)));
    }

    #[test]
    fn any_other_query_stays_whole() {
        for sql in [
            "select *, a as value from turns left join costs using (turn_id)",
            "select *, a as value from turns, costs",
            "select *, a as value from turns limit 5",
            "select distinct *, a as value from turns",
            "select * except (model), a as value from turns",
            "select agent, a as value from turns",
            "select *, a as value, b as part_b from turns",
            "select *, 1 as numerator, user_id as subject from turns",
            "with turns as (select * from calls) select *, a as value from turns",
            "select *, a - avg(a) over () as value from turns where b",
            "select *, abs(unnest(sizes)) as value from turns",
            "select *, a as value from turns where b in (select b from calls)",
            // Printed, two quotes in a row would be read as one.
            "select *, length('a''''b') as value from turns",
        ] {
            assert_eq!(parts(sql), None, "{sql}");
        }
    }
}
