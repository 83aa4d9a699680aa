---
kind: Widget
---
---
kind: ValidatingWebhookConfiguration
---kind: Service
--- # a comment
kind: Namespace
apis: {{ .Capabilities.APIVersions | toJson }}
version: {{ .Capabilities.KubeVersion }} <no value>{{ .Values.absent }}
{{ .Values.extra }}
