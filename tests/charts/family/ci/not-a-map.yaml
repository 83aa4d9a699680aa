db: false
