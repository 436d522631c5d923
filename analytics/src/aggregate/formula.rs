//! The parts of a metric that only picks rows and columns of one table. Such metrics can share a pass
//! over that table, and be summed in advance.

use itertools::Itertools;

use crate::metric::Shape;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Formula {
    pub(crate) table: String,
    condition: String,
    numerator: String,
    denominator: String,
    /// For a size, the steps of its unit that its logarithm counts in.
    steps: Option<u32>,
}

/// The 1 of log(1 + x) has to be small beside x, so x is counted in a fine step of its unit.
pub(super) fn steps(unit: &str) -> u32 {
    match unit {
        "usd" => 10_000,
        "minutes" | "rate" | "ratio" => 100,
        _ => 1,
    }
}

impl Formula {
    /// Reads a built-in file of the form `select *, … from TABLE [where …]`. It goes by the project's own
    /// layout of SQL, and so is not for users' files.
    pub(crate) fn of(file: &str) -> Option<Self> {
        let unit = file.lines().find_map(|line| line.strip_prefix("-- unit: "))?;
        let query = file.lines().map(str::trim).filter(|line| !line.starts_with("--")).join(" ");
        let columns = query.trim().strip_prefix("select *, ")?;
        let (numerator, denominator, source, steps) = match columns.split_once(" as numerator, ") {
            Some((numerator, rest)) => {
                let (denominator, source) = rest.split_once(" as denominator from ")?;
                (numerator, denominator, source, None)
            }
            None => {
                let (value, source) = columns.split_once(" as value from ")?;
                (value, "1", source, Some(steps(unit.trim())))
            }
        };
        let (table, condition) = source.split_once(" where ").unwrap_or((source, "true"));
        let [table, condition, numerator, denominator] = [table, condition, numerator, denominator].map(str::to_owned);
        (!table.contains(' ')).then_some(Self { table, condition, numerator, denominator, steps })
    }

    pub(crate) fn shape(&self) -> Shape {
        if self.steps.is_some() { Shape::Size } else { Shape::Quotient }
    }

    /// The columns that [`rows`] gives it under a name.
    pub(super) fn columns(&self, name: &str) -> Vec<String> {
        let figures = ["numerator", "denominator", "left_out"].into_iter().chain(self.steps.map(|_| "logs"));
        figures.map(|figure| format!("{name}_{figure}")).collect()
    }
}

/// The rows of the one table that some metrics are of, with the [columns](Formula::columns) of each.
/// Null adds nothing to a sum, and `left_out` is null just where a metric is not about the row.
pub(super) fn rows(metrics: &[(&str, &Formula)]) -> String {
    let (mut inner, mut outer) = (String::new(), String::new());
    for (name, Formula { condition, numerator, denominator, steps, .. }) in metrics {
        inner += &format!(
            ", case when ({condition}) and ({denominator}) is not null then cast(({numerator}) as double) end
                as {name}_numerator,
            case when {condition} then coalesce(cast(({denominator}) as double), 0.0) end as {name}_whole"
        );
        outer += &format!(
            ", case when {name}_numerator is not null then {name}_whole end as {name}_denominator,
            case when {name}_numerator is null then {name}_whole else 0.0 end as {name}_left_out"
        );
        outer.extend(steps.map(|steps| format!(", ln(1 + {steps} * greatest({name}_numerator, 0)) as {name}_logs")));
    }
    let table = metrics.first().map_or("", |(_, formula)| &formula.table);
    format!("select *{outer} from (select *{inner} from {table})")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_selection_from_one_table_has_a_formula() {
        let of = |query: &str| Formula::of(&format!("-- unit: usd\n{query}"));
        let rate =
            of("select\n    *,\n    a > 1 as numerator,\n    1 as denominator\nfrom calls\nwhere b or c\n").unwrap();
        assert_eq!([rate.table, rate.condition, rate.numerator, rate.denominator], ["calls", "b or c", "a > 1", "1"]);
        let size = of("select *, a + b as value from turns").unwrap();
        assert_eq!((&*size.numerator, &*size.condition, size.steps), ("a + b", "true", Some(10_000)));

        assert_eq!(of("select *, a as value from turns left join costs using (turn_id)"), None);
        assert_eq!(of("select *, 1 as numerator, user_id as subject from turns"), None);
        assert_eq!(of("with parts as (select *, a as value from turns) select * from parts"), None);
    }

    #[test]
    fn every_headline_metric_has_a_formula() {
        let headlines = tracewheel_queries::metrics().into_iter().filter(|query| query.sql.contains("headline: yes"));
        let found = headlines.map(|query| Formula::of(query.sql).is_some()).collect_vec();
        assert_eq!(found, [true; 7]);
    }
}
