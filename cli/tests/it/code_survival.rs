//! From logs without text and a repository to the metrics of what was kept.

use std::ops::Range;

use serde_json::{Value, json};

use crate::harness::calls::write;
use crate::harness::{Claude, fields, fractions, rows};
use crate::outcome_git::Shop;

const DAY: u64 = 24;

fn code(author: &str, numbers: Range<u32>) -> String {
    numbers.map(|number| format!("{author}_total_{number} = price_of_item({number})\n")).collect()
}

/// A model of this name writes ten lines into a file of its name, and commits nothing.
fn log(name: &str, day: &str) -> Claude {
    let start = Claude::new(name).place("dev", "shop").model(name).at(&format!("2026-{day}T13:00:00Z"));
    start.prompt("Add the totals.").calls([write(&format!("/home/dev/shop/{name}.py"), &code(name, 0..10))])
}

fn commit(shop: &Shop, name: &str, text: &str) {
    shop.stage(&format!("{name}.py"), text);
    shop.git(&format!("commit -m Change-{name}"));
}

#[test]
fn lines_are_followed_through_a_squash_a_rebase_a_revert_and_a_rewrite() {
    let shop = Shop::new();
    for name in ["squash", "rebase", "person", "revert", "rewrite", "abandoned"] {
        shop.scratch.add("logs", log(name, "11-02"));
    }
    shop.scratch.add("logs", log("late", "11-22"));
    shop.scratch.add("logs", log("open", "12-02"));
    shop.wait(2);

    // Two of the ten lines are replaced before the squash.
    shop.git("switch -c squash");
    commit(&shop, "squash", &code("squash", 0..10));
    commit(&shop, "squash", &(code("squash", 0..8) + &code("reviewer", 0..2)));
    shop.git("switch -c rebase main");
    commit(&shop, "rebase", &code("rebase", 0..10));
    shop.git("switch main");
    commit(&shop, "person", &(code("person", 0..10) + &code("own", 0..5)));
    shop.git("merge --squash squash");
    shop.git("commit -m Squash");
    shop.git("cherry-pick rebase");
    shop.git("branch -D squash rebase");
    commit(&shop, "revert", &code("revert", 0..10));
    shop.git("revert --no-edit HEAD");
    commit(&shop, "rewrite", &code("rewrite", 0..10));

    // Six lines go on day 5, and the other four only after day 30.
    shop.wait(5 * DAY);
    commit(&shop, "rewrite", &(code("rewrite", 0..4) + &code("better", 0..6)));
    shop.wait(15 * DAY);
    commit(&shop, "late", &code("late", 0..10));
    shop.wait(15 * DAY);
    commit(&shop, "rewrite", &code("better", 0..10));

    shop.scratch.run(&["ingest", "logs", "--text", "none"]);
    let answer = shop.outcomes();
    let fate = |name: &str| -> Value {
        let id = log(name, "11-02").log.id;
        fields(rows(&answer).iter().find(|row| row["session_id"] == *id).unwrap(), "state landed_by reworked reverted")
    };
    assert_eq!(
        json!(["squash", "rebase", "person", "revert", "abandoned", "open"].map(fate)),
        json!([
            ["landed", "squash", true, false],
            ["landed", "rebase", false, false],
            ["landed", "direct", false, false],
            ["landed", "direct", false, true],
            ["abandoned", null, null, null],
            ["open", null, null, null],
        ])
    );
    assert_eq!(fields(&answer["summary"], "lines_written lines_landed lines_open"), json!([70, 58, 10]));

    let whole = [("rebase", 10, 10), ("person", 10, 10)];
    let mut survival = fractions([("squash", 8, 10), ("revert", 10, 10), ("rewrite", 10, 10), ("late", 10, 10)]);
    survival.extend(fractions(whole).into_iter().chain(fractions([("abandoned", 0, 10)])));
    assert_eq!(shop.scratch.metric("code_survival_rate", "model", &[]), survival);
    let mut retention = fractions([("squash", 8, 8), ("revert", 0, 10), ("rewrite", 4, 10)]);
    retention.extend(fractions(whole));
    assert_eq!(shop.scratch.metric("code_retention_rate", "model", &[]), retention);
    // Of seven sessions with a verdict, one was reworked and one abandoned.
    assert_eq!(shop.scratch.metric("first_pass_rate", "project", &[]), fractions([("shop", 5, 7)]));
    // The history ends on 7 December, 15 days after `late` landed, so only the wait of `open` is not over.
    assert_eq!(shop.scratch.sql("select model from session_outcomes where is_recent"), json!([["open"]]));

    let before = shop.scratch.files("store");
    shop.outcomes();
    assert!(shop.scratch.files("store") == before, "a second run wrote to the store");

    assert!(shop.scratch.refusal(&["sql", "select * from line_hashes"]).1.contains("line_hashes"));
    shop.scratch.run(&["store", "forget", "--session", &log("person", "11-02").log.id]);
    let counts = "select count(*) as turns, count(is_kept) as known, sum(cast(is_kept as int)) as kept from turn_kept";
    assert_eq!(shop.scratch.sql(counts), json!([[7, 6, 4]]));
}
