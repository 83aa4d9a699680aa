db: {enabled: false}
pages: {enabled: "false"}
