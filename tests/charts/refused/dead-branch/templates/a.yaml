{{ if false }}{{ mustToYaml . }}{{ end }}
