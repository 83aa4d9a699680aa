{{ fail "hidden" }}
