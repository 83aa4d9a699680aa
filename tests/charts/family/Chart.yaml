apiVersion: v2
name: family
version: 1.0.0
dependencies:
- {name: db, version: 1.x, condition: "absent.enabled,db.enabled", import-values: [{child: ports, parent: imported}]}
- {name: cache, version: 1.0.0, alias: sessions, tags: [caches]}
- {name: cache, version: 1.0.0, alias: pages, tags: [caches], condition: pages.enabled}
- {name: old, version: 2.x, alias: unused}
- {name: common, version: "*"}
