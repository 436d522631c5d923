# With no reward, Harbor gives the trial no verdict. That is for faults that are not the agent's.
cd /app || exit 1
if [ ${#tests[@]} -gt 0 ] && [ -f /tests/reference.sh ]; then bash /tests/reference.sh "${tests[@]}" || exit 1; fi
bash /tests/check.sh
status=$?

# A program that is missing is the agent's fault only if the reference supplies it.
if [ $status = 126 ] || [ $status = 127 ]; then
  [ -f /tests/reference.sh ] && bash /tests/reference.sh || exit 1
  bash /tests/check.sh
  case $? in 126 | 127) exit 1 ;; esac
fi
mkdir -p /logs/verifier
echo $((status == 0)) > /logs/verifier/reward.txt
