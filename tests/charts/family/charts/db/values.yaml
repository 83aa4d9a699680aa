size: 1
ports: {http: 8080, sql: 5432}
global: {region: us, own: true}
backup: {enabled: false}
