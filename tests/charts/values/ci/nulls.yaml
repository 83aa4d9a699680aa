nested: {kept: null, new: null}
mode: null
other: null
