-- What a case needs of one root session's turns and calls, and a replay does not show.
select turn_id as id, start_commit, pushback from turns where root_session_id = $root

union all by name
select call_id as id, commands from tool_calls where root_session_id = $root
