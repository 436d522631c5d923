use super::{assert_rows, intent};
use crate::Rules;
use crate::meaning::shell::remote::name_in;
use crate::meaning::{Whereabouts, model_name, project_name};

/// A working folder, its branch, the remote that a command showed, and the right project.
#[rustfmt::skip]
const FOLDERS: &[(&str, &str, &str, &str)] = &[
    ("/home/ada/code/Shop", "main", "", "shop"),
    ("/home/ada/conductor/workspaces/shop-v1/quito-v2", "tax", "", "shop"),
    ("/home/ada/conductor/workspaces/api-v2/quito", "tax", "", "api-v2"),
    ("/home/ada/conductor/workspaces/api-v1/quito", "tax", "api-v1", "api-v1"),
    ("/home/ada/src/20260303-shop", "20260303-shop", "", "shop"),
    ("/home/ada/src/shop-2026-03-03", "main", "", "shop"),
    ("/home/ada/src/shop copy 2", "main", "", "shop"),
    ("/home/ada/src/2048-game", "main", "", "2048-game"),
    ("/home/ada/worktrees/shop/2026-03-03-feat/tax", "feat/tax", "", "shop"),
    ("/home/ada/.worktrees/shop/tax", "tax", "", "shop"),
    ("/home/ada/.claude-worktrees/shop/brave-owl", "brave-owl", "", "shop"),
    ("/home/ada/.windsurf/worktrees/shop/shop-1a2b", "tax", "", "shop"),
    ("/home/ada/.cursor/worktrees/shop__WSL__Ubuntu_/abc", "tax", "", "shop"),
    ("/home/ada/.codex/worktrees/1a2b/shop/web", "tax", "", "shop"),
    ("/var/tmp/vibe-kanban/worktrees/1a2b-tax/shop", "vk/1a2b-tax", "", "shop"),
    ("/home/ada/worktrees/github.com/acme/shop/tax", "tax", "", "shop"),
    ("/home/ada/code/shop/.worktrees/ada/tax", "main", "", "shop"),
    ("/home/ada/code/shop/.gemini/worktrees/tax", "main", "", "shop"),
    ("/home/ada/code/shop/worktrees/tax", "feat/tax", "", "shop"),
    ("/home/ada/code/shop__worktrees/tax", "tax", "", "shop"),
    ("/home/ada/code/shop.git/tax", "tax", "", "shop"),
    ("/home/ada/code/shop/main", "main", "", "shop"),
    ("/home/ada/code/shop.feat-tax", "feat/tax", "", "shop"),
    ("/home/ada/code/shop-round-once", "fix/round-once", "", "shop"),
    ("/workspace/.worktrees/tax", "tax", "", "workspace"),
    ("/home/ada/code/shop-docs", "docs", "", "shop-docs"),
    ("/home/ada/code/wt-round-once", "round-once", "", "wt-round-once"),
    ("/home/ada/code/worktrees/feat/tax", "feat/tax", "", "tax"),
    ("/home/ada/code/worktrees/feat/tax", "feat/tax", "shop", "shop"),
    ("/home/ada/code/round-once", "round-once", "shop", "shop"),
    ("/home/ada/code/shop/apps/web", "main", "shop", "shop"),
    ("/home/ada/code/shop2", "main", "shop", "shop"),
    ("/home/ada/code/shopping", "main", "shop", "shopping"),
    ("/home/ada/code/shop", "main", "old-name", "shop"),
];

#[test]
fn the_checkouts_of_one_repository_are_one_project() {
    assert_rows(FOLDERS.iter().map(|&(cwd, branch, remote, right)| {
        let shown_remote = Some(remote).filter(|remote| !remote.is_empty());
        let place = Whereabouts { repository: None, cwd: Some(cwd), branch: Some(branch), shown_remote };
        (cwd.to_owned(), project_name(place, &Rules::default()).unwrap_or_default(), right)
    }));
}

#[test]
fn settings_name_a_project_as_its_path_or_address_writes_it() {
    let renames = [("Kiln-Old", "Kiln"), ("api-v1", "api-v1"), ("tax", "billing")];
    let rules =
        Rules { projects: renames.map(|(from, to)| (from.to_owned(), to.to_owned())).into(), ..Rules::default() };
    let rows = [
        (Some("git@example.com:acme/Shop.git"), "/w/x", "shop"),
        (Some("https://example.com/acme/kiln-old"), "/w/x", "Kiln"),
        (None, "/w/kiln", "Kiln"),
        (None, "/home/ada/conductor/workspaces/api-v1/quito", "api-v1"),
        (None, "/home/ada/worktrees/shop/tax", "billing"),
        (None, "/w/shop/.worktrees/tax", "shop"),
    ];
    assert_rows(rows.map(|(repository, cwd, right)| {
        let place = Whereabouts { repository, cwd: Some(cwd), ..Whereabouts::default() };
        (cwd.to_owned(), project_name(place, &rules).unwrap_or_default(), right)
    }));
}

#[test]
fn only_the_origin_of_the_working_folder_is_taken_from_output() {
    let pushed = "To example.com:acme/shop.git\n   1a2b..3c4d  main -> main";
    let rows = [
        ("git push -u origin tax", pushed, "shop"),
        ("cd /w/shop && git pull", "From https://example.com/acme/shop", "shop"),
        (
            "git remote -v",
            "fork\tgit@example.com:ada/x.git (push)\norigin\tgit@example.com:acme/shop.git (push)",
            "shop",
        ),
        ("gh pr create --fill", "https://example.com/acme/shop/pull/7", "shop"),
        ("make test", "ok  \tgithub.com/acme/shop/cart\t0.1s", "shop"),
        ("cd ../other && git push", pushed, ""),
        ("git -C ../other push", pushed, ""),
        ("git push && git fetch template", pushed, ""),
        ("cat push.log", pushed, ""),
    ];
    assert_rows(rows.map(|(command, output, right)| {
        let is_shown = intent("Bash", command).command.is_some_and(|command| command.shows_remote);
        (command.to_owned(), name_in(output).filter(|_| is_shown).unwrap_or_default(), right)
    }));
}

#[test]
fn a_model_has_one_name_whoever_serves_it() {
    let rows = [
        ("claude-opus-4-6@default", "claude-opus-4-6"),
        ("vertex_ai/claude-sonnet-4-5@20250929", "claude-sonnet-4-5-20250929"),
        ("claude-3-5-sonnet-v2@20241022", "claude-3-5-sonnet-20241022"),
        ("global.anthropic.claude-opus-4-6-v1[1m]", "claude-opus-4-6"),
        ("anthropic.claude-3-haiku-20240307-v1:0:200k", "claude-3-haiku-20240307"),
        (
            "arn:aws:bedrock:us-east-1:1:inference-profile/us.anthropic.claude-opus-4-1-20250805-v1:0",
            "claude-opus-4-1-20250805",
        ),
        ("openai.gpt-oss-120b-1:0", "gpt-oss-120b"),
        ("moonshotai.kimi-k2.5", "kimi-k2.5"),
        ("databricks-claude-sonnet-4-5", "claude-sonnet-4-5"),
        ("gpt-5.1-codex", "gpt-5.1-codex"),
    ];
    assert_rows(rows.map(|(logged, right)| (logged.to_owned(), model_name(logged, &Rules::default()), right)));
}
