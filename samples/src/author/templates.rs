//! The text of made-up files and test runs. `{name}`, `{field}` and `{n}` are filled in.

use crate::roster::Language;

pub(super) const FIELDS: &[&str] = &["quantity", "priority", "ttl", "weight", "amount", "retries", "limit", "margin"];

/// A file is its head, a few of these lines, and its tail. Edits change only the lines.
pub(super) struct Template {
    pub(super) path: &'static str,
    pub(super) head: &'static str,
    pub(super) lines: &'static [&'static str],
    pub(super) tail: &'static str,
}

pub(super) struct Toolchain {
    pub(super) source: Template,
    pub(super) test: Template,
    pub(super) direct: Launcher,
    pub(super) runner: Launcher,
    /// In these two, `{n}` is the number of tests that passed and `{total}` one more.
    pub(super) green: &'static str,
    pub(super) red: &'static str,
}

/// A way to start the tests.
pub(super) struct Launcher {
    pub(super) command: &'static str,
    /// What it prints before the tests' own output, and after that of a red run.
    pub(super) echo: &'static str,
    pub(super) complaint: &'static str,
    pub(super) red_exit_code: i32,
}

pub(super) fn toolchain(language: Language) -> &'static Toolchain {
    match language {
        Language::Python => &PYTHON,
        Language::Rust => &RUST,
        Language::TypeScript => &TYPESCRIPT,
    }
}

static PYTHON: Toolchain = Toolchain {
    source: Template {
        path: "src/{name}.py",
        head: "def {name}(item):\n",
        lines: &[
            "    item.{field} = min(item.{field}, {n})",
            "    item.{field} = item.{field} or {n}",
            "    check_range(item.{field}, 0, {n})",
        ],
        tail: "    return item\n",
    },
    test: Template {
        path: "tests/test_{name}.py",
        head: "def test_{name}():\n    item = {name}(sample())\n",
        lines: &["    assert item.{field} == {n}", "    assert item.{field} <= {n}"],
        tail: "",
    },
    direct: Launcher { command: "uv run pytest", echo: "", complaint: "", red_exit_code: 1 },
    runner: Launcher {
        command: "make test",
        echo: "uv run pytest\n",
        complaint: "make: *** [Makefile:9: test] Error 1\n",
        red_exit_code: 2,
    },
    green: "collected {total} items\n\n===== {total} passed in {seconds}s =====\n",
    red: "FAILED tests/test_{name}.py::test_{name} - AssertionError\n\
          ===== 1 failed, {n} passed in {seconds}s =====\n",
};

static RUST: Toolchain = Toolchain {
    source: Template {
        path: "src/{name}.rs",
        head: "pub fn {name}(mut item: Item) -> Result<Item> {\n",
        lines: &[
            "    item.{field} = item.{field}.min({n});",
            "    item.{field} = item.{field}.clamp(1, {n});",
            "    ensure!(item.{field} <= {n});",
        ],
        tail: "    Ok(item)\n}\n",
    },
    test: Template {
        path: "tests/{name}.rs",
        head: "#[test]\nfn bounds() {\n    let item = {name}(sample()).unwrap();\n",
        lines: &["    assert_eq!(item.{field}, {n});", "    assert!(item.{field} <= {n});"],
        tail: "}\n",
    },
    direct: Launcher { command: "cargo test", echo: "", complaint: "", red_exit_code: 101 },
    runner: Launcher {
        command: "just test",
        echo: "cargo test\n",
        complaint: "error: Recipe `test` failed on line 4 with exit code 101\n",
        red_exit_code: 101,
    },
    green: "running {total} tests\n\ntest result: ok. {total} passed; 0 failed; 0 ignored; \
            0 measured; 0 filtered out; finished in {seconds}s\n",
    red: "test {name}::bounds ... FAILED\n\ntest result: FAILED. {n} passed; 1 failed; 0 ignored; \
          0 measured; 0 filtered out; finished in {seconds}s\n",
};

static TYPESCRIPT: Toolchain = Toolchain {
    source: Template {
        path: "src/{name}.ts",
        head: "export function {name}(item: Item): Item {\n",
        lines: &[
            "  item.{field} = Math.min(item.{field}, {n});",
            "  item.{field} ??= {n};",
            "  checkRange(item.{field}, 0, {n});",
        ],
        tail: "  return item;\n}\n",
    },
    test: Template {
        path: "tests/{name}.test.ts",
        head: "test('{name}', () => {\n  const item = {name}(sample());\n",
        lines: &["  expect(item.{field}).toBe({n});", "  expect(item.{field}).toBeLessThan({n});"],
        tail: "});\n",
    },
    direct: Launcher { command: "npx vitest run", echo: "", complaint: "", red_exit_code: 1 },
    runner: Launcher {
        command: "bun run test",
        echo: "$ vitest run\n",
        complaint: "error: script \"test\" exited with code 1\n",
        red_exit_code: 1,
    },
    green: " Test Files  9 passed (9)\n      Tests  {total} passed ({total})\n   Duration  {seconds}s\n",
    red: " FAIL  tests/{name}.test.ts > {name}\n Test Files  1 failed | 8 passed (9)\n      \
          Tests  1 failed | {n} passed ({total})\n   Duration  {seconds}s\n",
};

pub(super) static PAGE: Template = Template {
    path: "docs/{name}.md",
    head: "# {name}\n\n",
    lines: &["- `{field}` defaults to {n}.", "- `{field}` may be at most {n}."],
    tail: "",
};

pub(super) static DEPLOYMENT: Template = Template {
    path: "infra/{name}.yaml",
    head: "service: {name}\nenv:\n",
    lines: &["  max_{field}: {n}", "  default_{field}: {n}"],
    tail: "",
};
