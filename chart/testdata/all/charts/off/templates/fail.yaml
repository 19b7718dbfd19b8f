{{ fail "this subchart is switched off" }}
