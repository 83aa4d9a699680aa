generators are concatenated, and one of no known type yields nothing:
  generators: [{list: {elements: [{id: a}]}}, {lsit: {}}, {list: {elements: [{id: b}]}}]
  name: '{{id}}'
  gives: [a, b]
a legacy list flattens only values:
  generators: [{list: {elements: [{values: {size: big}}]}}]
  name: '{{values.size}}'
  gives: [big]
a legacy list refuses a number:
  generators: [{list: {elements: [{replicas: 2}]}}]
  fails: replicas must be a string
elementsYaml follows elements, unchecked and unflattened:
  generators: [{list: {elements: [{id: a}], elementsYaml: '[{id: b, size: 2, deep: {k: v}}]'}}]
  name: '{{id}} {{size}} {{deep.k}}'
  gives: ['a {{size}} {{deep.k}}', 'b {{size}} {{deep.k}}']
elementsYaml must be a list:
  generators: [{list: {elementsYaml: 'id: a'}}]
  fails: must be a list
a selector sees flattened parameters, with any value:
  goTemplate: true
  generators:
  - list: {elements: [{id: a, at: {url: 'https://a'}, size: [1]}, {id: b, at: {url: 'https://a'}, size: [2]}, {id: c}]}
    selector: {matchLabels: {at.url: 'https://a'}, matchExpressions: [{key: size.0, operator: In, values: ['2']}]}
  name: '{{.id}}'
  gives: [b]
NotIn passes an absent key:
  generators:
  - list: {elements: [{id: a, env: prod}, {id: b}]}
    selector: {matchExpressions: [{key: env, operator: NotIn, values: [prod]}]}
  name: '{{id}}'
  gives: [b]
a selector's key must be a label key:
  generators: [{list: {elements: []}, selector: {matchLabels: {'path[0]': a}}}]
  fails: not a valid label key
In needs values:
  generators: [{list: {elements: []}, selector: {matchExpressions: [{key: a, operator: In}]}}]
  fails: needs values
clusters include the local one:
  generators: [{clusters: {values: {a: '{{name}}', b: '{{values.a}}'}}}]
  name: '{{nameNormalized}} {{server}} {{project}} {{metadata.annotations.region}} {{values.a}} {{values.b}}'
  gives:
  - east-1 https://east.example.test payments us East_1 {{values.a}}
  - in-cluster https://kubernetes.default.svc  {{metadata.annotations.region}} in-cluster {{values.a}}
  - west https://west.example.test  {{metadata.annotations.region}} west {{values.a}}
any cluster selector leaves the local one out:
  goTemplate: true
  generators: [{clusters: {selector: {matchExpressions: [{key: other, operator: DoesNotExist}]}}}]
  name: '{{.name}} {{.metadata.labels.env}} [{{index .metadata.labels "x"}}] {{hasKey .metadata "annotations"}}'
  gives: ['East_1 prod [] true', 'west dev [] false']
the local cluster has no metadata:
  goTemplate: true
  generators: [{clusters: {}}]
  name: '{{index .metadata.labels "env"}}'
  fails: index
cluster labels are no dictionary:
  goTemplate: true
  generators: [{clusters: {selector: {matchLabels: {env: dev}}}}]
  name: '{{hasKey .metadata.labels "env"}}'
  fails: wrong type
a cluster selector's values must be label values:
  generators: [{clusters: {selector: {matchLabels: {env: 'a b'}}}}]
  fails: not a valid label value
flatList yields one set:
  goTemplate: true
  generators: [{clusters: {flatList: true, selector: {matchLabels: {env: dev}}, values: {v: '{{.name}}!'}}}]
  name: '{{range .clusters}}{{.values.v}}{{end}}'
  gives: [west!]
flatList yields it even without clusters:
  goTemplate: true
  generators: [{clusters: {flatList: true, selector: {matchLabels: {env: none}}}}]
  name: '{{len .clusters}} {{toJson .clusters}}'
  gives: [0 null]
directories leave out files and hidden folders:
  generators: [{git: {repoURL: r, directories: [{path: apps/**}], files: [{path: root.yaml}]}}]
  name: '{{path}} {{path[1]}} {{path.basename}} {{path.basenameNormalized}}'
  gives: [apps/My_App My_App My_App my-app, apps/web web web web]
an exclude wins in any order, and keeps the children:
  generators: [{git: {repoURL: r, directories: [{path: apps/web, exclude: true}, {path: apps/*}, {path: '*/*/*'}]}}]
  name: '{{path}}'
  gives: [apps/My_App, apps/web/prod]
directory patterns are taken as they are:
  generators: [{git: {repoURL: r, directories: [{path: apps/*/}, {path: ./apps}, {path: '{apps,data}'}, {path: 'apps/['}, {path: .}]}}]
  gives: []
a prefix moves the path:
  goTemplate: true
  generators: [{git: {repoURL: r, pathParamPrefix: p, directories: [{path: apps/w*}]}}]
  name: '{{.p.path.path}} {{.p.path.segments}} {{.path}}'
  gives: ['apps/web [apps web] <no value>']
a selector cannot see into the segments:
  goTemplate: true
  generators: [{git: {repoURL: r, directories: [{path: apps/*}]}, selector: {matchLabels: {path.segments.0: apps}}}]
  gives: []
a star in a file pattern crosses slashes and finds hidden files:
  generators: [{git: {repoURL: r, files: [{path: apps/*/config.yaml}]}}]
  name: '{{id}}'
  gives: [hidden, mine, prod, web]
two stars need a folder between them:
  generators: [{git: {repoURL: r, files: [{path: apps/web/**/config.yaml}]}}]
  name: '{{id}}'
  gives: [prod]
a plain folder stands for all below it, also as an exclude:
  generators: [{git: {repoURL: r, files: [{path: ./apps/}, {path: apps/config.yaml}, {path: apps/web, exclude: true}]}}]
  name: '{{id}}'
  gives: [hidden, mine, top]
file patterns have classes but no braces:
  generators: [{git: {repoURL: r, files: [{path: 'apps/[!w.]*/config.yaml'}, {path: '{root,x}.yaml'}]}}]
  name: '{{id}}'
  gives: [mine]
glob magic keeps a star within a segment:
  generators: [{git: {repoURL: r, files: [{path: ':(glob)apps/w*/config.yaml'}]}}]
  name: '{{id}}'
  gives: [web]
a file pattern cannot leave the repository:
  generators: [{git: {repoURL: r, files: [{path: ../x}]}}]
  fails: outside the repository
legacy flattens a file's first document:
  generators: [{git: {repoURL: r, files: [{path: apps/web/config.yaml}]}}]
  name: '{{id}} {{path}} {{big}} {{enabled}} {{nothing}} {{nested.list.0.x}} {{nested.none}} {{path.filename}}'
  gives: ['web apps/web 1e+06 true <nil> a {{nested.none}} config.yaml']
a file at the root:
  goTemplate: true
  generators: [{git: {repoURL: r, files: [{path: root.yaml}], values: {v: '{{.id}}!'}}}]
  name: '{{.path.path}} {{.path.basename}} [{{.path.basenameNormalized}}] {{.path.filenameNormalized}} {{.values.v}}'
  gives: ['. . [] root.yaml root!']
an array gives a set for each item, and an empty file gives one:
  generators: [{git: {repoURL: r, files: [{path: data/many.json}, {path: data/empty.yaml}]}}]
  name: '{{path.filename}} {{id}}'
  gives: ['empty.yaml {{id}}', many.json a, many.json b]
a file that holds no object fails:
  generators: [{git: {repoURL: r, files: [{path: data/*}]}}]
  fails: data/scalar.yaml
git needs directories or files:
  generators: [{git: {repoURL: r}}]
  fails: directories or files
git needs its project to exist:
  generators: [{git: {repoURL: r, files: [{path: none}]}}]
  template: {spec: {project: unknown}}
  fails: does not exist
