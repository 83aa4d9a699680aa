dependencies:
- {name: backup, version: 1.0.0, condition: backup.enabled}
