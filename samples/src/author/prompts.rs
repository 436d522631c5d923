//! What people type and what the agent answers. `{topic}` and `{field}` are filled in.

use crate::script::Task;

pub(super) const FOLLOW_UPS: &[&str] =
    &["continue", "go ahead", "yes", "ok, keep going", "sounds good, do it", "yep", "next one", "2", "继续"];

pub(super) const CORRECTIONS: &[&str] = &[
    "no, {field} has to stay optional",
    "I meant the {topic} service, not the handler",
    "why did you hardcode {field}? it should come from the settings",
    "hmm, we already have a helper for that, use it instead of writing a new one",
    "you missed the {topic} client, it reads {field} too",
    "that's not quite it. a {field} of zero is valid for a {topic}",
    "this is way more than I asked for, only the {topic} part please",
    "不对，{field} 不应该改",
];

pub(super) const FAILURE_REPORTS: &[&str] = &[
    "still getting a negative {field} on the second {topic}",
    "now the {topic} list comes back empty",
    "CI is red after your change, the {topic} tests fail",
    "tried it and nothing happens when I save a {topic}",
    "same crash as before:\n\nError: {field} out of range\n    at {topic}_service:14",
    "that didn't help, {field} is ignored on staging",
    "还是报错，{topic} 的 {field} 没生效",
];

pub(super) const REJECTIONS: &[&str] = &[
    "revert that, the old {topic} code was easier to follow",
    "nah, undo the {field} change",
    "I don't want this after all, put the {topic} file back how it was",
    "scrap it, we'll handle {field} upstream",
    "撤销刚才对 {topic} 的修改",
];

pub(super) const AFTER_INTERRUPT: &[&str] = &[
    "stop, you're in the wrong module. it's the {topic} one",
    "wait, don't touch the {topic} store",
    "hold on, no need to read all that, just look at {field}",
    "停，先别动 {topic} 的配置",
];

/// What a person says when they refuse an edit.
pub(super) const REASONS: &[&str] = &[
    "not on this line, {field} is checked further up",
    "give that number a name first",
    "the {topic} importer depends on this, find another way",
];

/// Each with its two choices.
pub(super) const QUESTIONS: &[(&str, [&str; 2])] = &[
    ("What should happen when {field} is out of range?", ["Clamp it", "Refuse it"]),
    ("Does this apply to a {topic} that is already saved?", ["To all", "Only to new ones"]),
];

pub(super) fn requests(task: Task) -> &'static [&'static str] {
    match task {
        Task::Explore => &[
            "Explain how a {topic} gets its {field}.",
            "Where is the {topic} {field} set, and who reads it?",
            "How does the {topic} service work?",
            "解释一下 {topic} 模块是怎么工作的",
        ],
        Task::Fix => &[
            "Fix the crash when a {topic} has no {field}.",
            "There is a bug in the {topic} service: {field} goes negative. Fix it.",
            "The {topic} handler fails with an error when {field} is zero, please fix it.",
            "修复 {topic} 的 {field} 为空时报错的问题",
        ],
        Task::Feature => &[
            "Add a configurable {field} to the {topic} service.",
            "Implement an upper bound on {field} for each {topic}.",
            "Add support for a default {field} on a new {topic}.",
            "给 {topic} 新增一个设置 {field} 的功能",
        ],
        Task::Refactor => &[
            "Refactor the {topic} service so that {field} is handled in one place.",
            "Simplify the {topic} handler and clean up the {field} logic.",
            "重构 {topic} 模块，去掉重复代码",
        ],
        Task::Test => &[
            "Write unit tests for the {topic} service.",
            "Add tests that cover the {topic} {field}.",
            "给 {topic} 模块写单元测试",
        ],
        Task::Review => &[
            "Review the {topic} changes on this branch.",
            "Do a code review of my {topic} diff, with an eye on {field}.",
            "审查一下 {topic} 的改动",
        ],
        Task::Docs => &[
            "Document the {topic} {field} setting.",
            "Update the docs for the {topic} service.",
            "更新 {topic} 的文档",
        ],
        Task::Operate => &[
            "Deploy the {topic} service to staging.",
            "Restart the {topic} worker and deploy this branch.",
            "把 {topic} 服务部署到预发环境",
        ],
    }
}

pub(super) fn answer(task: Task) -> &'static str {
    match task {
        Task::Explore => "The {topic} handler takes `{field}` from the request and the service bounds it.",
        Task::Fix => "`{field}` was used before it was checked. The {topic} code now bounds it first.",
        Task::Feature => "A {topic} now has a configurable `{field}`, with a default.",
        Task::Refactor => "The {topic} code handles `{field}` in one place. Behaviour is unchanged.",
        Task::Test => "The {topic} tests now cover `{field}` at both ends of its range.",
        Task::Review => "One finding: the {topic} service trusts `{field}` without a range check.",
        Task::Docs => "The {topic} page now gives the default and range of `{field}`.",
        Task::Operate => "The {topic} service is running on staging.",
    }
}
