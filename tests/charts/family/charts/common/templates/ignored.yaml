{{ this is never parsed }}
