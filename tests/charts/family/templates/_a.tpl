{{ define "who" }}first{{ end }}
