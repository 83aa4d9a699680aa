extra: "---\n- a list"
