use std::fs;

use serde_json::json;
use tempfile::TempDir;

use super::*;

fn file_with(text: &str) -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join(DEFAULT_PATH);
    fs::write(&path, text).unwrap();
    (folder, path)
}

fn asking(prompt: &str) -> Case {
    Case { prompt: prompt.to_owned(), ..Case::default() }
}

fn sides(prompts: &[String]) -> Vec<Split> {
    let (_folder, path) = file_with("");
    EvalSet::change(&path, |set| prompts.iter().try_for_each(|prompt| set.admit(asking(prompt)).map(drop))).unwrap();
    EvalSet::read(&path).unwrap().cases().iter().map(|case| case.split).collect()
}

#[test]
fn a_change_touches_only_its_own_bytes() {
    let first = "\u{feff}{ \"prompt\": \"caf\\u00e9\", \"id\": \"a\", \"cause\" : null, \"mine\": 1.50 }\r\n\r\n";
    let (_folder, path) = file_with(&format!("{first}{{\"id\":\"b\",\"prompt\":\"x\"}}"));
    EvalSet::change(&path, |set| {
        set.update(Case { cause: Some(Cause::WrongTool), ..set.cases()[0].clone() })?;
        set.update(Case { difficulty: Some(Difficulty::Easy), ..set.cases()[1].clone() })?;
        set.admit(asking("Add a cart"))
    })
    .unwrap();
    let kept = first.replace("null", "\"wrong_tool\"") + "{\"id\":\"b\",\"prompt\":\"x\",\"difficulty\":\"easy\"}\r\n";
    let text = fs::read_to_string(&path).unwrap();
    assert!(text.starts_with(&kept) && text.ends_with("}\r\n"), "{text}");
    assert_eq!(EvalSet::read(&path).unwrap().cases().len(), 3);
}

#[test]
fn a_malformed_line_is_named_and_nothing_is_written() {
    for bad in [
        "<<<<<<< HEAD",
        r#"{"id":"b"}"#,
        r#"{"id":"a","prompt":"again"}"#,
        r#"{"id":"../b","prompt":"x"}"#,
        r#"{"id":"b","prompt":"x","difficulty":"tough"}"#,
        r#"{"id":"b","prompt":"x","assertions":[{"expect":"must","subject":"run","pattern":" "}]}"#,
    ] {
        let text = format!("{{\"id\":\"a\",\"prompt\":\"x\"}}\n\n{bad}\n");
        let (_folder, path) = file_with(&text);
        let error = EvalSet::change(&path, |set| set.admit(asking("Add a cart"))).unwrap_err().to_string();
        assert!(error.contains("line 3: "), "{error}");
        assert_eq!(fs::read_to_string(&path).unwrap(), text);
    }
}

fn first(path: &Path) -> Case {
    EvalSet::read(path).unwrap().cases()[0].clone()
}

fn verified_file() -> (TempDir, PathBuf) {
    let (folder, path) = file_with("");
    let expected_calls = vec![ExpectedCall { target: Some("cart.py".to_owned()), ..ExpectedCall::default() }];
    let case = Case { check: Some("make test".to_owned()), expected_calls, ..asking("Add a cart") };
    EvalSet::change(&path, |set| {
        set.admit(Case { commit: Some("abc".to_owned()), ..case })?;
        set.update(set.cases()[0].clone().with_verdict(Verified::Yes, "ok".to_owned(), Some("make one".to_owned())))
    })
    .unwrap();
    (folder, path)
}

#[test]
fn a_change_drops_what_it_makes_stale_whoever_makes_it() {
    for (old, new, calls, is_verified) in [
        ("Add a cart", "Add a basket", 1, true),
        (r#""abc""#, r#""def""#, 1, false),
        ("make test", "make all", 0, false),
        ("make test", " ", 0, false),
    ] {
        let (_folder, path) = verified_file();
        let text = fs::read_to_string(&path).unwrap();
        let edited: Case = serde_json::from_str(&text.replace(old, new)).unwrap();
        EvalSet::change(&path, |set| set.update(edited)).unwrap();
        let labelled = first(&path);
        assert_eq!(fs::read_to_string(&path).unwrap().contains("make one"), is_verified, "{new}");
        fs::write(&path, text.replace(old, new)).unwrap();
        assert_eq!(first(&path), labelled);
        assert_eq!((labelled.expected_calls.len(), labelled.is_verified()), (calls, is_verified), "{new}");
        assert_eq!(labelled.check.is_none(), new == " ");
    }
}

#[test]
fn calls_that_are_rewritten_with_the_check_stay() {
    let (_folder, path) = verified_file();
    let text = fs::read_to_string(&path).unwrap();
    fs::write(&path, text.replace("make test", "make all").replace("cart.py", "shop.py")).unwrap();
    assert_eq!(json!(first(&path).expected_calls)[0]["target"], "shop.py");
}

#[test]
fn a_value_of_a_persons_own_is_kept_and_not_used_whatever_its_name() {
    let own = json!({
        "id": "a", "prompt": "x", "check": "make", "setup": ["make db"], "verified": "yes", "assertions": ["is fast"],
        "rubric": {"style": 2}, "interface": "cli", "flags": 3, "masked": true, "owner": "bo", "tests": [],
    });
    let (_folder, path) = file_with(&own.to_string());
    let case = first(&path);
    assert_eq!(case.taken_fields, ["setup", "verified", "assertions", "rubric", "interface", "flags", "masked"]);
    assert!(case.setup.is_none() && !case.is_verified() && case.instruction() == "x");

    let update = |case: Case| EvalSet::change(&path, |set| set.update(case));
    update(Case { check: Some("make all".to_owned()), masked: vec!["prompt".to_owned()], ..case.clone() }).unwrap();
    let error = update(Case { setup: Some("npm ci".to_owned()), ..case }).unwrap_err().to_string();
    assert!(error.contains("a `setup` of your own"), "{error}");
    assert_eq!(fs::read_to_string(&path).unwrap(), own.to_string().replace(r#""make""#, r#""make all""#));
    assert!(EvalSet::read(&path).unwrap().taken_warning().unwrap().contains("a (setup, verified, "));
}

#[test]
fn a_removed_case_takes_only_its_own_line() {
    let lines = ["a", "b", "c"].map(|id| format!("{{ \"id\": \"{id}\", \"prompt\": \"x\" }}\n"));
    let (_folder, path) = file_with(&lines.concat());
    EvalSet::change(&path, |set| ["a", "c"].into_iter().try_for_each(|id| set.remove(id).map(drop))).unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), lines[1]);
}

fn put_back(path: &Path, removed: &RemovedLine) -> Result<Case> {
    EvalSet::change(path, |set| set.put_back(removed).map_err(Error::Refused))
}

#[test]
fn a_line_that_is_put_back_leaves_the_file_as_it_was() {
    let line = |id: &str| format!(r#"{{ "id": "{id}", "prompt": "x", "mine": 1.50 }}"#);
    let text = format!("\u{feff}{}\r\n\r\n{}\r\n{}", line("a"), line("b"), line("c"));
    let (_folder, path) = file_with(&text);
    for id in ["a", "b", "c"] {
        let removed = EvalSet::change(&path, |set| set.remove(id)).unwrap();
        for _ in 0..2 {
            assert_eq!(put_back(&path, &removed).unwrap().id, id);
            assert_eq!(fs::read_to_string(&path).unwrap(), text, "{id}");
        }
    }
}

#[test]
fn a_line_that_is_put_back_harms_no_other() {
    let [a, b] = ["a", "b"].map(|id| format!(r#"{{"id":"{id}","prompt":"x"}}"#));
    for (number, expected) in [(0, format!("{b}\n{a}")), (9, format!("{a}\n{b}"))] {
        let (_folder, path) = file_with(&a);
        put_back(&path, &RemovedLine { number, line: b.clone() }).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), expected);
    }
    let (_folder, path) = file_with(&a);
    for line in [a.replace('x', "y"), b.replace(',', ",\n"), String::new()] {
        put_back(&path, &RemovedLine { number: 1, line }).unwrap_err();
        assert_eq!(fs::read_to_string(&path).unwrap(), a);
    }
}

#[test]
fn a_fifth_is_blind_whatever_the_order() {
    let mut prompts: Vec<String> = (0..200).map(|number| format!("Fix module{number} part{number}")).collect();
    let forwards = sides(&prompts);
    prompts.reverse();
    assert!(sides(&prompts).iter().rev().eq(&forwards));
    let blind = forwards.iter().filter(|side| **side == Split::Blind).count();
    assert!((20..=60).contains(&blind), "{blind}");
}

#[test]
fn near_duplicates_share_a_side() {
    let prompt = |number| format!("Make the cart total include tax and shipping for customers in region {number}");
    let found = sides(&(0..40).map(prompt).collect::<Vec<_>>());
    assert_eq!(found, [found[0]; 40]);
}

#[test]
fn changes_at_the_same_time_lose_nothing() {
    let (_folder, path) = file_with("");
    std::thread::scope(|scope| {
        for number in 0..8 {
            let path = &path;
            scope.spawn(move || EvalSet::change(path, |set| set.admit(asking(&format!("task{number}")))).unwrap());
        }
    });
    assert_eq!(EvalSet::read(&path).unwrap().cases().len(), 8);
}
