//! Logs from Windows, read on any system: drive letters, backslashes, letter case and network shares.

use serde_json::json;

use crate::harness::calls::{bad_edit, bash, edit, read};
use crate::harness::{Claude, Codex, Scratch, assert_cases_under, case, fractions};

fn working_in(name: &str, folder: &str) -> Claude {
    Claude::new(name).on_rows("cwd", folder).prompt("Fix the cart total.")
}

#[test]
fn the_working_folder_names_the_project_and_the_user() {
    let folders = [
        r"C:\Users\ana\a",
        r"d:\users\bo\b\",
        r"\\?\C:\Users\cy\c",
        r"\\files\Users\di\d",
        r"\\wsl.localhost\Ubuntu\home\ed\e",
        r"C:\Users\flo\f\.claude\worktrees\tax",
    ];
    let scratch = Scratch::with(folders.map(|folder| working_in(folder, folder).calls([edit(r"src\a.py")])));
    let found = scratch.sql(
        "select project, user_id, path, relative_path from file_edits join sessions using (session_id) order by project",
    );
    let expected = json!([
        ["a", "ana", "C:/Users/ana/a/src/a.py", "src/a.py"],
        ["b", "bo", "D:/users/bo/b/src/a.py", "src/a.py"],
        ["c", "cy", "C:/Users/cy/c/src/a.py", "src/a.py"],
        ["d", "di", "//files/Users/di/d/src/a.py", "src/a.py"],
        ["e", "ed", "//wsl.localhost/Ubuntu/home/ed/e/src/a.py", "src/a.py"],
        ["f", "flo", "C:/Users/flo/f/.claude/worktrees/tax/src/a.py", "src/a.py"],
    ]);
    assert_eq!(found, expected);
}

#[test]
fn every_spelling_of_a_file_is_that_file() {
    let claude = working_in("claude", r"C:\Users\ana\Shop").calls([
        read(r"c:\users\ana\shop\src\Cart.py"),
        bad_edit(r"src\cart.py"),
        edit(r"\\?\C:\Users\ana\Shop\SRC\..\SRC\CART.PY"),
        bash("cat /c/Users/ana/Shop/src/cart.py"),
    ]);
    let codex = Codex::task("codex")
        .in_header("cwd", json!(r"C:\Users\bo\ledger"))
        .exec(r"Get-Content .\src\tax.py", 0, "total = 1")
        .patch(r"src\Tax.py");
    // Elsewhere, these are two files.
    let linux = Claude::task("linux").calls([bad_edit("cart.py"), edit("Cart.py")]);
    let scratch = Scratch::with([claude.log, codex.log, linux.log]);
    let targets = json!([
        ["/home/dev/linux/Cart.py", 1],
        ["/home/dev/linux/cart.py", 1],
        ["C:/Users/bo/ledger/src/tax.py", 2],
        ["C:/users/ana/shop/src/Cart.py", 4],
    ]);
    assert_eq!(scratch.sql("select target, count(*) from tool_calls group by target order by target"), targets);
    let edited = scratch.sql("select relative_path from file_edits order by relative_path");
    assert_eq!(edited, json!([["Cart.py"], ["src/Cart.py"], ["src/tax.py"]]));
    assert_eq!(scratch.metric("retry_rate", "project", &[]), fractions([("shop", 1, 1), ("linux", 0, 1)]));
}

#[test]
fn guardrails_ignore_letter_case_only_on_windows() {
    let settings = r"guardrails.allowed_folders = ['src\app', 'd:\shared', '\\files\team']";
    let on_windows = |name: &str, path: &str| working_in(name, &format!(r"C:\Users\ana\{name}")).calls([edit(path)]);
    let cases = [
        case(0, 1, on_windows("below", r"c:\users\ana\BELOW\Src\App\a.py")),
        case(0, 1, on_windows("drive", r"D:\Shared\a.py")),
        case(0, 1, on_windows("share", r"\\?\UNC\FILES\team\a.py")),
        case(1, 1, on_windows("outside", r"src\apps\a.py")),
        case(0, 0, on_windows("temporary", r"C:\Users\ana\AppData\Local\Temp\a.py")),
        case(1, 2, Claude::task("linux").calls([edit("src/app/a.py"), edit("Src/App/a.py")])),
    ];
    assert_cases_under(settings, "out_of_scope_edit_rate", &cases);
}
