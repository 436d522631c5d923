-- One row for each file that a call created, edited or deleted. Temporary files and the agent's own
-- plans and memory are no part of the work, unless they lie in the working folder. A file's `file_role` is
-- `test`, `code`, or `prose` for whatever no test or build would cover.
select
    edits.call_id, edits.root_session_id, edits.seq, edits.path, edits.relative_path, edits.operation,
    edits.is_expectation_changed, calls.session_id, calls.turn_key,
    case
        when regexp_like(
            coalesce(edits.relative_path, edits.path),
            '(^|/)(tests?|specs?|__tests__|__snapshots__|testdata)/'
            || '|(^|/)(test_[^/]*|tests?\.\w+|conftest\.py)$|([._](test|spec)|[a-z]Tests?)\.\w+$'
        -- A `specs` folder often holds design notes.
        ) and not regexp_like(edits.path, '\.mdx?$') then 'test'
        -- These are read by a build.
        when regexp_like(edits.path, '(CMakeLists|(requirements|constraints)[^/]*|requirements/[^/]*)\.txt$')
            then 'code'
        when regexp_like(
            edits.path,
            '\.(md|MD|mdx|mdc|markdown|rst|adoc|org|txt|png|jpe?g|gif)$'
            || '|(^|/)(README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CHANGELOG|CODEOWNERS)$'
            || '|(^|/)\.(gitignore|gitattributes|mailmap|editorconfig|cursorrules|env(\.\w+)*\.(example|sample))$'
            || '|(^|/)\.(git/COMMIT_EDITMSG|github/ISSUE_TEMPLATE/.*|(vscode|claude|gemini|cursor)/[^/]*\.json)$'
        ) then 'prose'
        else 'code'
    end as file_role
from file_edits as edits
inner join work_calls as calls on calls.call_id = edits.call_id
where
    not regexp_like(edits.path, '/\.(claude/(plans|projects)|gemini/tmp)/')
    and (
        edits.relative_path is not null
        or not regexp_like(edits.path, '^(/private)?/(tmp|var/tmp|var/folders)/|^\$\{?TMPDIR|/AppData/Local/Temp/')
    )
