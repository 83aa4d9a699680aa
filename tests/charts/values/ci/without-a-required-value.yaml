long: ""
