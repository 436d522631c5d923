//! Where a case starts and what it should come to, from the reflog and from a clone.

use serde_json::{Value, json};

use crate::cases::set_in;
use crate::harness::calls::{Call, passing_tests, replace, tool, write};
use crate::harness::{Claude, fields};
use crate::outcome_git::Shop;

const MENDED: &str = "tax = rate_for()\ndef rate_for():\n    return 19";
const TEST: &str = "from cart import rate_for\nassert rate_for() == 19";

fn read_whole(path: &str, listing: &str) -> Call {
    tool("Read", json!({"file_path": path})).gives(listing)
}

fn head(shop: &Shop) -> String {
    shop.git("rev-parse HEAD").trim().to_owned()
}

#[test]
fn a_clone_gives_the_commit_the_earlier_edits_and_the_reference() {
    let shop = Shop::new();
    shop.stage(".gitignore", ".env");
    shop.stage("cart.py", "total = 1\ntax = 0");
    shop.git("commit -m Cart");
    let start = head(&shop);
    let session = Claude::new("shop")
        .at("2026-11-02T12:00:55Z")
        .prompt("Double the total")
        .calls([read_whole("cart.py", "1\ttotal = 1\n2\ttax = 0"), replace("cart.py", "total = 1", "total = 2")])
        .calls([write(".env", "PORT=1"), write("../outside.py", "pass")])
        .prompt("Fix the tax in the cart so that every region pays it")
        .calls([replace("cart.py", "tax = 0", "tax = 5")])
        .prompt("No, that's wrong. Keep the old rounding.")
        .calls([replace("cart.py", "tax = 5", MENDED), write("tests/test_cart.py", TEST), passing_tests()]);
    let other = Claude::new("other")
        .at("2026-11-02T12:00:55Z")
        .prompt("Explain the cart")
        .calls([read_whole("cart.py", "1\titems = []")]);
    let (scratch, ids) = (&shop.scratch, [session.log.id.clone(), other.log.id.clone()]);
    scratch.add("logs", session);
    scratch.add("logs", other);
    scratch.ingest_cleanly();

    let before = scratch.files("shop");
    let added = scratch.run(&["cases", "add", &ids[0], &ids[1], "--clone", "shop"]);
    assert!(scratch.files("shop") == before);
    let set = set_in(scratch, "evalset.jsonl");
    assert!(set[1]["commit"].is_null() && added["warnings"].to_string().contains("No clone bears out"), "{added}");
    assert_eq!(
        fields(&set[0], "commit check tests interface"),
        json!([start, "pytest -q", ["tests/test_cart.py"], ["cart.py: def rate_for()"]])
    );
    assert_eq!(fields(&set[0]["source"]["start"], "found_by files_confirmed"), json!(["branch", 1]));
    let changes = |patch: &Value| {
        let lines = patch.as_str().unwrap().lines().filter(|line| line.starts_with(['+', '-']));
        lines.map(str::to_owned).collect::<Vec<_>>()
    };
    assert_eq!(changes(&set[0]["start_patch"]), ["--- a/cart.py", "+++ b/cart.py", "-total = 1", "+total = 2"]);
    assert_eq!(changes(&set[0]["reference_patch"])[2..4], ["-tax = 0", "+tax = rate_for()"]);

    shop.stage("cart.py", &format!("total = 2\n{MENDED}"));
    shop.stage("tests/test_cart.py", TEST);
    shop.git("commit -m Tax");
    scratch.write("settings.toml", "[repositories]\nshop = \"shop\"\n");
    scratch.run(&["cases", "add", &ids[0], "--set", "later.jsonl", "--config", "settings.toml"]);
    let landed = set_in(scratch, "later.jsonl").remove(0);
    assert_eq!(json!([landed["commit"], landed["reference_patch"]]), json!([start, null]));
    assert_eq!(landed["source"]["commit"], head(&shop));
}

#[test]
fn the_reflog_gives_a_turns_commit_and_its_expiry_erases_nothing() {
    let shop = Shop::new();
    let (scratch, start) = (&shop.scratch, head(&shop));
    let folder = scratch.path("shop").canonicalize().unwrap();
    let session = Claude::new("shop").on_rows("cwd", folder.to_str().unwrap()).at("2026-11-02T12:00:25Z");
    let session = session.prompt("Fix the cart total.").say("Done.");
    shop.stage("cart.py", "total = 2");
    shop.git("commit -m Fix");
    scratch.add("logs", session.clone());
    scratch.ingest_cleanly();

    shop.git("reflog expire --expire=all --all");
    scratch.add("logs", session.clone().prompt("Explain it.").say("It adds."));
    scratch.ingest_cleanly();
    assert_eq!(scratch.sql("select start_commit from turns order by turn_number"), json!([[start], [null]]));
    scratch.run(&["cases", "add", &session.log.id]);
    let case = set_in(scratch, "evalset.jsonl").remove(0);
    assert_eq!(json!([case["commit"], case["source"]["start"]["found_by"]]), json!([start, "reflog"]));
}
