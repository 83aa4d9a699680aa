legacy tags are trimmed, and unknown or empty ones stay:
  name: '{{ env }}/{{env}}/{{ other }}/{{}}/{{.env}}'
  gives: ['dev/dev/{{ other }}/{{}}/{{.env}}']
legacy values are not scanned again:
  generators: [{list: {elements: [{a: '{{b}}', b: '"x"'}]}}]
  name: '{{a}} {{b}}'
  gives: ['{{b}} "x"']
a legacy tag ends at the first closing braces:
  name: '{{{{env}}}} {{env}}}'
  gives: ['{{{{env}}}} dev}']
an unclosed legacy tag alone is text:
  name: "{{env\n}}"
  gives: ["{{env\n}}"]
an unclosed legacy tag after a closed one fails:
  name: '{{env}} {{env'
  fails: never closed
a missing key prints as no value:
  goTemplate: true
  generators: [{list: {elements: [{nothing: null}]}}]
  name: '{{.x}} {{.x.y}} {{.nothing}}'
  gives: [<no value> <no value> <no value>]
missingkey=error fails even before a default:
  goTemplate: true
  goTemplateOptions: [missingkey=zero, missingkey=error]
  name: '{{.x | default "d"}}'
  fails: 'metadata.name: '
missingkey=error spares dig and index:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  name: '{{dig "x" "d" .}} {{index . "x"}}'
  gives: [d <no value>]
an unknown option fails:
  goTemplate: true
  goTemplateOptions: [strict]
  fails: unrecognized template option
the environment is out of reach, even in a dead branch:
  goTemplate: true
  name: '{{if false}}{{env "HOME"}}{{end}}'
  fails: not defined
a broken template does not matter without parameters:
  goTemplate: true
  generators: [{list: {elements: []}}]
  name: '{{'
  gives: []
numbers are floats:
  goTemplate: true
  generators: [{list: {elements: [{a: 999999, b: 1000000, c: 0.00001, d: 1.10}]}}]
  name: '{{.a}} {{.b}} {{.c}} {{.d}} {{int .b}}'
  gives: [999999 1e+06 1e-05 1.1 1000000]
normalize:
  goTemplate: true
  name: '{{normalize "-Feat/Ünï_a.B..-"}} {{repeat 300 "a" | normalize | len}}'
  gives: [feat--n--a.b 253]
slugify:
  goTemplate: true
  generators: [{list: {elements: [{s: Feat/My__Long.Branch}]}}]
  name: '{{slugify .s}} {{slugify 12 .s}} {{slugify 11 .s}} {{slugify 3 .s}} {{slugify 11 false .s}} {{slugify 0 .s}}'
  gives: [feat-my-long-branch feat-my-long feat-my fea feat-my-lo feat-my-long-branch]
slugify wants an int:
  goTemplate: true
  name: '{{slugify 1.5 .env}}'
  fails: slugify
fromYaml and fromYamlArray:
  goTemplate: true
  name: '{{(fromYaml "a: {b: on}").a.b}} {{fromYamlArray "[1, x]"}} {{fromYaml ""}} {{fromYamlArray ""}}'
  gives: ['true [1 x] map[] []']
fromYaml refuses a list:
  goTemplate: true
  name: '{{fromYaml "[1]"}}'
  fails: not a map
toYaml lays out collections:
  goTemplate: true
  generators: [{list: {elements: [{v: {b10: [], b9: {}, B: [[1, 2.5], {x: 1000000, z: [null]}], _: {k: true}}}]}}]
  name: '{{toYaml .v}}'
  gives:
  - |-
    _:
      k: true
    B:
    - - 1
      - 2.5
    - x: 1000000
      z:
      - null
    b9: {}
    b10: []
toYaml quotes what would not read back:
  goTemplate: true
  generators:
  - list:
      elements:
      - v: ['', 'on', '1.0', '0755', '1:30', '2024-01-02', 'a: b', '*', "it's", '- x', '-x', "a\tb", é, 😀, "a\nb", " a\n\n", "a \nb"]
  name: '{{toYaml .v}}'
  gives:
  - |-
    - ""
    - "on"
    - "1.0"
    - "0755"
    - "1:30"
    - "2024-01-02"
    - 'a: b'
    - '*'
    - it's
    - '- x'
    - -x
    - "a\tb"
    - é
    - "\U0001F600"
    - |-
      a
      b
    - |2+
       a

    - "a \nb"
toYaml folds long lines:
  goTemplate: true
  name: '{{dict "key" (print (repeat 9 "ten chars ") "end") | toYaml}}'
  gives:
  - |-
    key: ten chars ten chars ten chars ten chars ten chars ten chars ten chars ten chars
      ten chars end
