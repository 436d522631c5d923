//! `cases mine`, on a repository with one merged fix among other commits.

use serde_json::json;

use crate::cases::set_in;
use crate::harness::{fields, rows};
use crate::outcome_git::Shop;

#[test]
fn a_merged_fix_becomes_a_case_once() {
    let shop = Shop::new();
    let commit = |message: &str| {
        shop.scratch.write("message", message);
        shop.git("commit --file ../message");
    };
    shop.stage("docs/cart.md", "words");
    commit("Describe the cart in full");
    let parent = shop.git("rev-parse HEAD");
    shop.git("checkout -b fix");
    shop.stage("src/cart/total.py", "total = 2  # ann@example.com\ndef with_tax(cents):\n    return cents");
    shop.stage("tests/test_total.py", "assert with_tax(total) == 2");
    commit("Fix the cart total\n\nSigned-off-by: Ann <ann@example.com>");
    shop.git("checkout main");
    shop.git("merge --no-ff --no-edit fix");
    shop.stage("src/wip.py", "pass");
    commit("wip");

    let mine = ["cases", "mine", "shop", "--check", "pytest", "--setup", "make", "--add"];
    let proposed = shop.scratch.run(&mine[..3]);
    assert_eq!(rows(&proposed).len(), 1);
    assert_eq!(proposed["summary"]["passed_over"], json!({"no change to code": 1, "too short a message": 1}));
    assert!(!shop.scratch.path("evalset.jsonl").exists());

    shop.scratch.run(&mine);
    assert_eq!(shop.scratch.run(&mine)["summary"]["added"], 0);
    let case = set_in(&shop.scratch, "evalset.jsonl").remove(0);
    assert_eq!(
        fields(&case, "prompt commit task_type difficulty check tests modules"),
        json!(["Fix the cart total", parent.trim(), "fix", "easy", "pytest", ["tests/test_total.py"], ["src/cart"]])
    );
    assert_eq!(fields(&case, "setup interface"), json!(["make", ["src/cart/total.py: def with_tax(cents)"]]));
    assert!(case["reference_diff"].as_str().unwrap().contains("+total = 2  # [mail]"), "{case}");
}
