//! Costs from the stored `token_sums`, whose rows each hold the responses of one band of input sizes.

use std::sync::LazyLock;

use itertools::Itertools;
use tracewheel_queries::views;

use crate::Prices;

/// The largest input of each band but the last. They include every `above` of the built-in prices.
const LIMITS: [i64; 7] = [100_000, 128_000, 199_999, 200_000, 256_000, 272_000, 512_000];

/// What `$input_band` stands for in the facts.
pub(crate) fn input_band() -> String {
    let limits = LIMITS.into_iter().chain([i64::MAX]);
    format!("case {} end", limits.map(|limit| format!("when input_tokens <= {limit} then {limit}")).join(" "))
}

/// The query of `cost_sums`. A row stands for a number of `responses`, and has what `response_costs` gives for
/// the mean one of them. A price that changes within a band has to be applied to each response.
pub(crate) fn cost_sums(prices: &Prices) -> &'static str {
    static OF_SUMS: LazyLock<String> = LazyLock::new(|| views::USAGE_COSTS.replace("usage_facts", "token_sums"));
    let begins_a_band = |least: i64| least == 0 || LIMITS.contains(&(least - 1));
    if prices.rows().iter().all(|price| begins_a_band(price.min_input_tokens)) {
        OF_SUMS.as_str()
    } else {
        "select *, 1 as responses from response_costs"
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_built_in_prices_are_applied_to_the_sums() {
        assert!(cost_sums(&Prices::default()).contains("from token_sums"), "add the list's new `above` to the limits");
    }

    #[test]
    fn a_price_that_changes_within_a_band_is_applied_to_each_response() {
        for (above, table) in [(200_000, "from token_sums"), (150_000, "from response_costs")] {
            let rates = json!([{"input": 1, "output": 1}, {"above": above, "input": 2, "output": 2}]);
            let prices: Prices = serde_json::from_value(json!({"own": rates})).unwrap();
            assert!(cost_sums(&prices).contains(table), "{above}");
        }
    }
}
