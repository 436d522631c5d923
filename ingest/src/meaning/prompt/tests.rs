use tracewheel_store::Pushback::{self, Correction, FailureReport, Rejection};
use tracewheel_store::TaskType::{self, Docs, Explore, Feature, Fix, Operate, Other, Refactor, Review, Test};

use super::{Context, Scores, is_correction, refusal_reason, task_type};

const TYPED: &[(TaskType, &[&str])] = &[
    (
        Fix,
        &[
            "fix the failing test",
            "Hey, could you please debug the importer?",
            "why does the nightly export fail?",
            "The save button doesn't work on Safari",
            "Read the log and fix the cause",
            "```\nTraceback (most recent call last):\n  File \"a.py\", line 1\nKeyError: 'id'\n```",
            "Implement the following plan:\n\n# Plan: Fix rounding of invoices\n\nAdd tests.",
            "<pr_description>\nSlicing an empty frame returns None\n</pr_description>\nCreate a script.",
            "/fix-issue 12",
            "帮我修复登录页面的测试",
            "点击保存按钮没反应",
        ],
    ),
    (
        Feature,
        &[
            "Add a flag to skip tests",
            "write a test runner",
            "The sidebar should remember its width",
            "Our invoices have no totals, so can you add them to the footer?",
            "Implement the plan.",
            "Implement the following plan:\n\n# Dark mode\n\nFix the contrast first.",
            "<issue>\nAdd an option for trailing commas\n</issue>",
            "给订单列表添加分页功能",
        ],
    ),
    (Test, &["add tests for the parser", "run the unit tests", "Improve coverage of cart.ts", "给支付模块写单元测试"]),
    (
        Docs,
        &[
            "update the README",
            "Add the new flags to docs/usage.md",
            "write docstrings for api.py",
            "/init",
            "更新一下文档",
        ],
    ),
    (Refactor, &["Rename Cart to Basket and update the tests", "ok, now let's simplify the loader", "重构这个函数"]),
    (Review, &["/review 42", "/team:security-review", "Please review my fix", "审查一下这段代码"]),
    (
        Operate,
        &[
            "commit and push",
            "looks good, open a PR",
            "## Open tabs:\n- fix.md\n\n## My request for Codex:\ndeploy to staging",
            "提交代码并推送",
        ],
    ),
    (
        Explore,
        &[
            "How does the cache get invalidated?",
            "explain this error",
            "do we need to fix the callers?",
            "what does this do?\n```\ndelete from users\n```",
            "/srv/app/main.py - what is it for?",
            "where is fix-lint.sh used",
            "这个函数是做什么的？",
        ],
    ),
    (Other, &["/doctor", "/add-dir ../api", "my colleague is on holiday"]),
];

const FOLLOW_UPS: &[&str] = &[
    "",
    "<system_instruction>Rename the branch.</system_instruction>",
    "yes",
    "Yes, please!",
    "continue",
    "go ahead",
    "try again",
    "2",
    "option B",
    "do the same for b.py",
    "ok, apply it",
    "继续",
    "好的",
];

const CORRECTIONS: &[&str] = &[
    "no, use the existing helper",
    "No. I meant the staging database",
    "That’s not what I asked for",
    "still failing",
    "hmm, it still doesn't compile",
    "please revert that",
    "you forgot the migration",
    "不对，应该用另一个接口",
    "还是报错",
];

const NOT_CORRECTIONS: &[&str] = &[
    "no",
    "no, thanks",
    "No tests cover this file",
    "fix the wrong total on invoices",
    "revert commit 3f2a9c1",
    "Tell me if the build is still failing",
    "Explain this:\n```\nyou broke it\n```",
    "这样对不对？",
];

#[test]
fn prompts_have_their_types() {
    for (expected, prompts) in TYPED {
        for prompt in *prompts {
            assert_eq!(task_type(prompt), Some(*expected), "{prompt}");
        }
    }
}

#[test]
fn follow_ups_have_none() {
    for prompt in FOLLOW_UPS {
        assert_eq!(task_type(prompt), None, "{prompt}");
    }
}

#[test]
fn a_long_prompt_is_read_at_its_ends_only() {
    let paste = "日志 éé\n".repeat(1000);
    for indent in ["", "x", "xx", "xxx"] {
        let prompt = format!("{indent}{paste}deploy it\n{paste}please simplify this");
        assert_eq!(task_type(&prompt), Some(Refactor));
    }
}

#[test]
fn corrections_are_told_from_lookalikes() {
    for prompt in CORRECTIONS {
        assert!(is_correction(prompt), "{prompt}");
    }
    for prompt in NOT_CORRECTIONS {
        assert!(!is_correction(prompt), "{prompt}");
    }
}

#[test]
fn scores_are_those_of_the_training_script() {
    let lines = include_str!("parity.jsonl").lines();
    assert!(lines.clone().count() > 20);
    for line in lines {
        let (prompt, expected): (String, Scores) = serde_json::from_str(line).unwrap();
        assert_eq!(Scores::of(&prompt), expected, "{prompt}");
    }
}

#[test]
fn what_a_harness_adds_is_not_read() {
    let frames = [
        "<system_instruction>\nOpen a PR.\n</system_instruction>\n\n<system-instruction>Rename it.</system-instruction>\n{}",
        "<environment_context cwd=\"/srv\">The build failed.</environment_context>{}",
        "<rules>Never commit.</rules>\n{}\n<system-reminder>Run the tests.</system-reminder>",
        "Open files: fix.md\n<user_query>\n{}\n</user_query>",
        "{}\n--- Content from referenced files ---\nthat is wrong",
    ];
    for request in ["Why does the cart round twice?", "/review 7", "Implement the following plan:\n# Dark mode"] {
        for frame in frames {
            assert_eq!(Scores::of(&frame.replace("{}", request)), Scores::of(request), "{frame}");
        }
    }
}

#[test]
fn a_follow_up_keeps_the_type_before_it_and_a_request_does_not() {
    for before in [Explore, Docs, Operate] {
        assert_eq!(Scores::of("go ahead").task_type(before), before);
        assert_eq!(Scores::of("Fix the crash when the cart is empty").task_type(before), Fix);
    }
}

#[test]
fn pushback_has_its_kind() {
    let kinds: [(&str, Pushback); 6] = [
        ("no, I meant the other table", Correction),
        ("不对，我说的是另一个文件", Correction),
        ("the upload still fails with the same error", FailureReport),
        ("改了之后还是报错", FailureReport),
        ("stop, undo that", Rejection),
        ("算了，撤销吧", Rejection),
    ];
    for (prompt, kind) in kinds {
        assert_eq!(Scores::of(prompt).pushback(Context::default()), Some(kind), "{prompt}");
    }
}

#[test]
fn context_decides_only_a_doubtful_prompt() {
    let stopped = Context { was_interrupted: true, has_edited: true, is_edited_again: true, ..Context::default() };
    let doubtful = Scores::of("put it in the header");
    assert_eq!((doubtful.pushback(Context::default()), doubtful.pushback(stopped)), (None, Some(Correction)));
    for prompt in ["continue", "commit and push", "Implement the following plan:\n# Still broken: that is wrong"] {
        assert_eq!(Scores::of(prompt).pushback(stopped), None, "{prompt}");
    }
}

#[test]
fn a_refusal_has_a_reason_only_in_the_persons_words() {
    let claude = |rest: &str| format!("The user doesn't want to proceed with this tool use. {rest}");
    let opencode = |rest: &str| format!("The user rejected permission to use this specific tool call{rest}");
    let outputs = [
        (claude("To tell you how to proceed, the user said:\nuse a branch"), true),
        (claude("The user provided the following reason for the rejection: too slow"), true),
        (opencode(" with the following feedback: not that file"), true),
        ("Plan rejected. User feedback: smaller steps".to_owned(), true),
        (claude("STOP what you are doing and wait."), false),
        (claude("To tell you how to proceed, the user said:\n"), false),
        (claude("To tell you how to proceed, the user said:\nThe user wants to clarify these questions."), false),
        (opencode("."), false),
        ("notes.txt:3: the user said: hello".to_owned(), false),
    ];
    for (output, expected) in outputs {
        assert_eq!(refusal_reason(&output).is_some(), expected, "{output}");
    }
}
