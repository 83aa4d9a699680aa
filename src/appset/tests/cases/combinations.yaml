a matrix pairs every set:
  generators: [{matrix: {generators: [{list: {elements: [{a: '1'}, {a: '2'}]}}, {list: {elements: [{b: x}, {b: z}]}}]}}]
  name: '{{a}}{{b}}'
  gives: [1x, 1z, 2x, 2z]
a matrix takes two generators:
  generators: [{matrix: {generators: [{clusters: {}}]}}]
  fails: exactly two
a child has one type:
  generators: [{matrix: {generators: [{clusters: {}, list: {}}, {clusters: {}}]}}]
  fails: exactly one known type
a third level fails:
  generators:
  - matrix:
      generators:
      - matrix: {generators: [{matrix: {generators: [{clusters: {}}, {clusters: {}}]}}, {clusters: {}}]}
      - clusters: {}
  fails: only two deep
the second child is rendered with each set of the first:
  goTemplate: true
  generators:
  - matrix:
      generators:
      - git: {repoURL: r, files: [{path: data/many.json}]}
      - clusters: {selector: {matchLabels: {env: '{{.env}}'}}}
  name: '{{.id}} {{.name}}'
  gives: [a west, b East_1]
elementsYaml can come from the first child:
  goTemplate: true
  generators:
  - matrix:
      generators:
      - git: {repoURL: r, files: [{path: data/parts.yaml}]}
      - list: {elementsYaml: '{{toJson .parts}}'}
  name: '{{.part}}'
  gives: [x, z]
the second child's own selector is not rendered:
  generators:
  - matrix:
      generators:
      - list: {elements: [{env: dev}]}
      - {list: {elements: [{for: dev}]}, selector: {matchLabels: {for: '{{env}}'}}}
  gives: []
a selector deeper in the second child is rendered, and applies:
  generators:
  - matrix:
      generators:
      - list: {elements: [{env: dev}]}
      - matrix:
          generators:
          - {list: {elements: [{for: dev}, {for: prod}]}, selector: {matchLabels: {for: '{{env}}'}}}
          - list: {elements: [{last: '{{env}}'}]}
  name: '{{for}} {{last}}'
  gives: [dev dev]
values that miss a key wait for their own generator:
  goTemplate: true
  generators:
  - matrix:
      generators:
      - list: {elements: [{a: first}]}
      - clusters: {selector: {matchLabels: {env: dev}}, values: {one: '{{.a}}', two: '{{.name}}', both: '{{.a}}-{{.name}}'}}
  name: '{{.values.one}} {{.values.two}} {{.values.both}}'
  gives: [first west <no value>-west]
values in a list element do not wait:
  goTemplate: true
  generators: [{matrix: {generators: [{list: {elements: [{a: first}]}}, {list: {elements: [{b: x, values: {v: '{{.b}}'}}]}}]}}]
  name: '{{.values.v}}'
  gives: [<no value>]
legacy children must agree:
  generators: [{matrix: {generators: [{list: {elements: [{a: one}]}}, {list: {elements: [{a: two}]}}]}}]
  fails: duplicate key a
a legacy matrix turns everything into text:
  generators: [{matrix: {generators: [{list: {elementsYaml: '[{a: 1, b: [x]}]'}}, {list: {elements: [{a: '1'}]}}]}}]
  name: '{{a}} {{b}}'
  gives: ['1 [x]']
with Go templates the first child wins, deeply and even when empty:
  goTemplate: true
  generators:
  - matrix:
      generators:
      - list: {elements: [{a: '', m: {k: one}, l: []}]}
      - list: {elements: [{a: two, m: {k: two, only: two}, l: [two]}]}
  name: '[{{.a}}] {{.m}} {{.l}}'
  gives: ['[] map[k:one only:two] []']
a parsed map cannot override a generator's values:
  goTemplate: true
  generators: [{matrix: {generators: [{list: {elements: [{values: {a: x}}]}}, {clusters: {values: {b: z}}}]}}]
  fails: cannot merge a parsed
a generator's values can override a parsed map:
  goTemplate: true
  generators:
  - matrix:
      generators:
      - clusters: {selector: {matchLabels: {env: dev}}, values: {b: z}}
      - list: {elements: [{values: {a: x}}]}
  name: '{{.values}}'
  gives: ['map[a:x b:z]']
a merge keeps only the first child's sets, and later ones override:
  generators:
  - merge:
      mergeKeys: [id]
      generators:
      - list: {elements: [{id: a, v: one}, {id: b, v: one}]}
      - list: {elements: [{id: a, v: two}, {id: c, v: two}]}
      - list: {elements: [{id: a, v: '{{id}}'}]}
  name: '{{id}} {{v}}'
  gives: ['a {{id}}', b one]
with Go templates a merge is deep, and null wins:
  goTemplate: true
  generators:
  - merge:
      mergeKeys: [id]
      generators:
      - list: {elements: [{id: 1, m: {a: 1, b: 1}, l: [1, 2], gone: here}]}
      - list: {elements: [{id: 1, m: {b: 0}, l: [3], gone: null}, {id: '1', l: [text]}]}
  name: '{{.m}} {{.l}} {{.gone}}'
  gives: ['map[a:1 b:0] [3] <no value>']
merge keys must be unique, and a dotted one is no path:
  goTemplate: true
  generators:
  - merge:
      mergeKeys: [values.id]
      generators:
      - list: {elements: [{values: {id: a}}, {values: {id: b}}]}
      - list: {elements: []}
  fails: not unique
a merge needs keys:
  generators: [{merge: {generators: [{clusters: {}}, {clusters: {}}]}}]
  fails: mergeKeys
a decision resource cannot be named in a matrix's second child:
  generators:
  - matrix:
      generators:
      - list: {elements: [{env: dev}]}
      - clusterDecisionResource: {configMapRef: duck, name: made}
  fails: in a matrix's second generator
a named decision resource that never runs does no harm:
  generators:
  - matrix:
      generators:
      - list: {elements: [{env: dev}]}
      - matrix:
          generators:
          - list: {elements: []}
          - clusterDecisionResource: {configMapRef: duck, name: made}
  gives: []
