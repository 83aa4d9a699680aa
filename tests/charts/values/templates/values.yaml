apiVersion: v1
kind: ConfigMap
metadata:
  name: values
data:
  numbers: {{ list .Values.replicas (quote .Values.replicas) .Values.mode .Chart.AppVersion | toString | quote }}
  checksum: {{ toYaml .Values | sha256sum }}
  json: {{ toJson .Values | quote }}
  toml: {{ toToml .Values.merged | quote }}
  tpl: {{ tpl .Values.greeting . }}
  complaint: {{ (fromYaml "text").Error | quote }}
  chart: {{ toJson .Chart | quote }}
  required: {{ required "a long text is needed" .Values.long | len | quote }}
  yaml: |
    {{- toYaml .Values | nindent 4 }}
