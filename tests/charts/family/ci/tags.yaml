tags: {caches: false}
pages: {enabled: true}
db: {backup: {enabled: true}}
