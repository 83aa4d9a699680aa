global: {region: eu, labels: {team: shop}}
imported: {http: 80}
db: {enabled: true, size: null}
