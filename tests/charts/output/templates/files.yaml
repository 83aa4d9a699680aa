apiVersion: v1
kind: ConfigMap
metadata:
  name: files
binaryData:
  logo: {{ .Files.Get "files/logo.bin" | b64enc }}
  half: {{ trunc 1 "é" | b64enc }}
data:
  names: {{ range $name, $_ := .Files.Glob "files/**" }}{{ $name }} {{ end }}
  lines: {{ .Files.Lines "files/marked.txt" | join "," }}
  none: {{ (.Files.Glob "absent").AsConfig | quote }}
  {{- (.Files.Glob "files/*.txt").AsConfig | nindent 2 }}
  last: |+
    Helm 4 keeps the lines below.

