{{- if .Values.random }}
{{- $ca := genCA "ca" 1 }}
kind: Secret
data:
  password: {{ randAlphaNum 16 | b64enc }}
  cert: {{ (genSignedCert "web" nil (list "web.example") 1 $ca).Cert | b64enc }}
  made: {{ now | quote }}
  found: {{ lookup "v1" "Secret" "apps" "web" | len }}
{{- end }}
