//! What a transcript says of git: the branches that a session moves to, and the pull requests that it is linked to.

use super::wire::Row;
use crate::evidence::Head;
use crate::formats::Unreadable;
use crate::formats::json::{Str, parse, rfc3339};
use crate::meaning::pull_requests;

/// A head must stay small enough to be pushed.
const MOST_KEPT: usize = 200;
/// No branch is checked out, as during a rebase, after which the work goes on where it was.
const DETACHED: &str = "HEAD";

pub(super) fn note(row: &Row, head: &mut Head) -> Result<(), Unreadable> {
    note_switch(row, head);
    if &*row.kind == "pr-link" {
        let name = linked(row).ok_or_else(|| Unreadable::Bad("the record names no pull request".into()))?;
        // The agent writes a link again and again.
        if head.pull_requests.len() < MOST_KEPT && head.pull_requests.iter().all(|(_, known)| *known != name) {
            head.pull_requests.push((row.timestamp.as_deref().and_then(rfc3339), name));
        }
    }
    Ok(())
}

fn note_switch(row: &Row, head: &mut Head) -> Option<()> {
    let branch = row.git_branch.as_deref().filter(|branch| !["", DETACHED].contains(branch))?;
    let current = head.switches.last().map(|(_, name)| name.as_str()).or(head.branch.as_deref())?;
    if branch != current && head.switches.len() < MOST_KEPT {
        let name = if head.switches.len() + 1 < MOST_KEPT { branch } else { "" };
        head.switches.push((rfc3339(row.timestamp.as_deref()?)?, name.to_owned()));
    }
    Some(())
}

fn linked(row: &Row) -> Option<String> {
    let of_fields = || Some(format!("{}#{}", &*parse::<Str>(row.pr_repository)?, parse::<u32>(row.pr_number)?));
    parse::<Str>(row.pr_url).and_then(|address| pull_requests::name_in(&address)).or_else(of_fields)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use crate::formats::scratch::read;

    /// The pull request of each turn. A step is `ask`, `on BRANCH`, `link N`, or `run N COMMAND` for a command that
    /// prints that pull request's address. Steps are a second apart.
    fn numbers(script: &str) -> Vec<Option<u32>> {
        let (mut rows, mut branch) = (Vec::new(), "main");
        for (index, step) in script.split(", ").enumerate() {
            let address = |number: &str| format!("https://github.com/acme/shop/pull/{number}");
            let said =
                |block: Value| json!({"type": "assistant", "message": {"id": index.to_string(), "content": [block]}});
            let user = |content: Value| json!({"type": "user", "message": {"content": content}});
            let (done, call) = (said(json!({"type": "text", "text": "Done."})), format!("call-{index}"));
            let words: Vec<&str> = step.splitn(3, ' ').collect();
            let own = match words[..] {
                ["ask"] => vec![user(json!("Fix it.")), done],
                ["on", name] => {
                    branch = name;
                    vec![done]
                }
                ["link", number] => vec![json!({"type": "pr-link", "prUrl": address(number)})],
                ["run", number, command] => vec![
                    said(json!({"type": "tool_use", "id": call, "name": "Bash", "input": {"command": command}})),
                    user(json!([{"type": "tool_result", "tool_use_id": call, "content": address(number)}])),
                ],
                _ => panic!("no such step: {step}"),
            };
            for mut row in own {
                row["sessionId"] = json!("one");
                row["uuid"] = json!(format!("row-{}", rows.len()));
                row["gitBranch"] = json!(branch);
                row["timestamp"] = json!(chrono::DateTime::from_timestamp(1_772_443_800 + index as i64, 0));
                rows.push(format!("{row}\n"));
            }
        }
        let number = |name: &str| name.strip_prefix("acme/shop#").unwrap().parse::<u32>().unwrap();
        read(&[&rows.concat()]).turns.iter().map(|turn| turn.pull_request.as_deref().map(number)).collect()
    }

    #[test]
    fn a_turn_goes_to_the_next_pull_request_of_its_branch_and_after_the_last_to_that() {
        let found = numbers("ask, ask, link 1, ask, link 1, ask, run 2 gh pr create --fill, ask, link 1");
        assert_eq!(found, [1, 1, 2, 2, 2].map(Some));
    }

    #[test]
    fn work_follows_the_session_to_its_next_branch_only() {
        let found = numbers("ask, on old, ask, on main, ask, on fix, link 7, ask, on HEAD, ask, on other, ask, on fix");
        assert_eq!(found, [None, Some(7), Some(7), Some(7), None, Some(7)]);
    }

    #[test]
    fn only_a_command_that_opens_a_pull_request_names_it() {
        assert_eq!(numbers("ask, run 3 gh pr view 3 --json url -q .url, run 3 git push"), [None]);
        assert_eq!(numbers("ask, run 3 cd ../web && gh pr create -R acme/shop --fill"), [Some(3)]);
    }
}
