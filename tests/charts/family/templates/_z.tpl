{{ define "who" }}last{{ end }}
