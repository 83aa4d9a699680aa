replicas: 1000000
mode: 0644
on: key
day: 2024-01-02
gone: null
nested: {gone: null, kept: 1, a10: ten, a2: two}
base: &base {cpu: 1}
merged: {<<: *base, memory: 1Gi}
lookalikes: ["yes", "1e3", "1:30", "2024-01-02", "", "~", "😀"]
long: This text is long enough that the writer of YAML has to fold it somewhere after the eightieth column.
greeting: '{{ define "local" }}hello{{ end }}{{ include "local" . }} {{ .Release.Name }}{{ .Values.absent }}'
