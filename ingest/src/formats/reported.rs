//! A token count as a provider reported it. Gateways send negative, null and quoted ones, and such
//! a count must cost only itself: the response and its calls still happened.

use serde::Deserialize;
use serde_json::Value;

use super::field::Field;
use super::json::Count;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(from = "Value")]
pub(super) struct Reported(Option<i64>);

impl From<Value> for Reported {
    fn from(value: Value) -> Self {
        let number = f64::from_json(value).filter(|number| Count::try_from(number.abs()).is_ok());
        Self(number.map(|number| number as i64))
    }
}

impl Reported {
    /// None unless it can be a count.
    pub(super) fn count(self) -> Option<i64> {
        self.0.filter(|count| *count >= 0)
    }

    /// For an agent that logs the difference of two counts.
    pub(super) fn signed(self) -> Option<i64> {
        self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_cannot_be_a_count_is_unknown() {
        let logged: Vec<Reported> = serde_json::from_str(r#"[7, 7.0, "7", -7, null, 1e300, "NaN", {}]"#).unwrap();
        let counts: Vec<Option<i64>> = logged.iter().map(|logged| logged.count()).collect();
        assert_eq!(counts, [Some(7), Some(7), Some(7), None, None, None, None, None]);
        assert_eq!(logged[3].signed(), Some(-7));
    }
}
