{{- $_ := set .Values "seen" (include "common.name" .) -}}
