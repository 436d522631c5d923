use super::Pseudonyms;
use crate::evidence::{Head, Log};
use crate::{Logs, Rules, derive};

fn pseudonyms() -> Pseudonyms {
    Pseudonyms::new(b"Jefe")
}

/// `<name>` stands for that name's pseudonym.
fn expand(text: &str) -> String {
    let part = |(index, part): (usize, &str)| if index % 2 == 1 { pseudonyms().of_user(part) } else { part.to_owned() };
    text.split(['<', '>']).enumerate().map(part).collect()
}

#[test]
fn a_pseudonym_is_the_start_of_the_names_hmac() {
    // The second case of RFC 4231.
    assert_eq!(pseudonyms().of_user("what do ya want for nothing?"), "anon-5bdcc146bf60754e");
    assert_eq!(pseudonyms().of_user("anon-5bdcc146bf60754e"), "anon-5bdcc146bf60754e");
    assert_ne!(pseudonyms().of_user("anon-5bdcc146bf60754e0"), "anon-5bdcc146bf60754e0");
    assert_ne!(Pseudonyms::new(b"other").of_user("ana"), pseudonyms().of_user("ana"));
}

#[test]
fn home_folders_in_text_lose_their_names_once() {
    for expected in [
        "/home/<ana>",
        "See /Users/<ana.lópez>/shop and /home/<bo>.",
        "PATH=/home/<ana>/bin:/home/<bo>/bin",
        r#"{"file_path":"/home/<ana>/a.py","out":"one\n/home/<bo>/b.py"}"#,
        r#"{"path":"C:\\Users\\<Ana Lopez>\\shop"} in C:\Users\<bo> today"#,
        "file:///home/<ana>/a.py, /mnt/c/Users/<bo>/b.py and /c/Users/<cy>",
        "ls /Users/<ana> src/",
        r"type c:\users\<ana>\a.py, not /users/7",
        "/home/<ana>/.claude/projects/-home-<ana>-shop/a.jsonl",
        r"C:\Users\<ana>\.claude\projects\C--Users-<ana>-shop",
        "/home/<ana>/.pi/agent/sessions/--home-<ana>-shop--/a.jsonl and sessions/--C--Users-<bo>-shop--",
        r"/Users/<ana>/.cursor/projects/Users-<ana>-shop, .cursor\projects\c-Users-<bo>-shop, not projects/home-page",
        "src/home/index.js, ./home/a.js, ${root}/home/b.js, https://example.com/home/feed and my-home-page",
    ] {
        let (real, expected) = (expected.replace(['<', '>'], ""), expand(expected));
        assert_eq!(pseudonyms().in_text(&real), expected);
        assert_eq!(pseudonyms().in_text(&expected), expected);
    }
}

#[test]
fn a_path_loses_the_whole_name() {
    for (real, expected) in [
        ("/Users/Ana Lopez/shop", "/Users/<Ana Lopez>/shop"),
        ("C:/Users/Ana Lopez", "C:/Users/<Ana Lopez>"),
        ("/home/a.lopez/.claude/projects/-home-a-lopez-shop", "/home/<a.lopez>/.claude/projects/-home-<a.lopez>-shop"),
        (
            "push:m1:/home/a-lopez/.claude/projects/-home-a-lopez-shop",
            "push:m1:/home/<a-lopez>/.claude/projects/-home-<a-lopez>-shop",
        ),
        ("/home/ana/shop/src/home/index.js", "/home/<ana>/shop/src/home/index.js"),
        ("/home/ana/home/index.js", "/home/<ana>/home/index.js"),
        (r"C:\Users\Ana Lopez", r"C:\Users\<Ana Lopez>"),
        ("home/index.js", "home/index.js"),
    ] {
        let expected = expand(expected);
        assert_eq!(pseudonyms().in_path(real), expected);
        assert_eq!(pseudonyms().in_path(&expected), expected);
    }
}

#[test]
fn a_path_that_an_earlier_version_stored_comes_out_as_the_real_one_does() {
    let expected = expand("/Users/<a.lopez>/.cursor/projects/Users-<a.lopez>-shop/a.jsonl");
    for home in ["/Users/a.lopez", "/Users/<a.lopez>"] {
        let path = format!("{}/.cursor/projects/Users-a-lopez-shop/a.jsonl", expand(home));
        assert_eq!(pseudonyms().in_path(&path), expected);
    }
    assert_eq!(pseudonyms().in_path(&expected), expected);
}

#[test]
fn a_shared_accounts_home_is_no_user_with_pseudonyms_either() {
    for (user, cwd, expected) in [
        (None, "/home/ubuntu/shop".to_owned(), None),
        // An earlier version stored it so.
        (None, expand("/home/<ubuntu>/shop"), None),
        (None, "/home/ana/shop".to_owned(), Some("<ana>")),
        (Some("ubuntu"), "/home/ubuntu/shop".to_owned(), Some("<ubuntu>")),
    ] {
        let head = Head { user: user.map(str::to_owned), cwd: Some(cwd), ..Head::new("bot", "1") };
        let mut logs = Logs::default();
        logs.insert(Log { head: Head { verdict: Some(Default::default()), ..head }, records: Vec::new() });
        for _ in 0..2 {
            logs.pseudonymise(&pseudonyms()).unwrap();
            assert_eq!(derive(&mut logs, &Rules::default()).sessions[0].user_id, expected.map(expand));
        }
    }
}
