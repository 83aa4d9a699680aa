fail: true
