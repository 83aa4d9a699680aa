//! Makes random templates that are mostly, but not always, well typed.

/// In these patterns, `<x>` stands for a random choice from the patterns of kind `x`.
#[rustfmt::skip]
fn patterns(kind: &str, is_leaf: bool) -> &'static [&'static str] {
    match (kind, is_leaf) {
        ("node", true) => &["{{ <any> }}", "{{- <str> -}}", " text ", "{{/* c */}}", "{{ $v }}"],
        ("node", false) => &[
            "{{ <any> }}", "{{ <any> | toJson }}", "{{ <str> | <filter> | <filter> }}",
            "{{ $v = <any> }}<node>{{ $v }}", "{{ $v := <any> }}{{ typeOf $v }}",
            "{{ if <any> }}<node>{{ else if <bool> }}<node>{{ else }}<node>{{ end }}",
            "{{ with <any> }}{{ . }}{{ else }}<node>{{ end }}",
            "{{ range $i, $v := <list> }}{{ $i }}<node>{{ else }}<node>{{ end }}",
            "{{ range $k, $v := <dict> -}} {{ $k }}={{ $v }} {{ end }}",
            "{{ range <list> }}{{ if <bool> }}{{ break }}{{ end }}{{ . }}{{ end }}",
        ],
        ("any", _) => &["<str>", "<int>", "<float>", "<bool>", "<list>", "<dict>", "$.null", "$.unset"],
        ("str", true) => &["$.name", "$.empty", "$.labels.env", "`a-b.c/D e`", "\"10\"", "\"HTTP2xx\""],
        ("str", false) => &[
            "(<filter> <str>)", "(toString <any>)", "(join <str> <list>)", "(cat <any> <any>)",
            "(replace <str> <str> <str>)", "(substr <int> <int> <str>)", "(print <any> <any>)",
            "(printf `%v|%5s|%d` <any> <any> <any>)", "(printf `%.2f|%q` <float> <str>)",
            "(regexReplaceAll `(\\w)\\W` <str> `${1}_`)", "(kindOf <any>)", "(default <str> <any>)",
        ],
        ("filter", _) => &[
            "upper", "lower", "title", "quote", "b64enc", "snakecase", "camelcase", "base", "dir",
            "trunc <int>", "abbrev <int>", "wrap <int>", "trimAll `a/`", "nindent 1", "urlquery",
        ],
        ("int", true) => &["0", "1", "2", "5", "-2", "(int $.count)"],
        ("int", false) => &[
            "(len <list>)", "(int <any>)", "(atoi <str>)", "(int (add <any> <any>))",
            "(int (mod <any> <int>))", "(int (max <any> <any>))",
        ],
        ("float", true) => &["$.count", "$.ratio", "$.million", "$.account", "0.00001", "-2.5"],
        ("float", false) => &[
            "(addf <any> <float>)", "(mulf <float> <int>)", "(divf <float> 3)", "(floor <any>)",
            "(round <float> 1)", "(float64 <any>)",
        ],
        ("bool", true) => &["$.yes", "$.no", "true"],
        ("bool", false) => &[
            "(eq <any> <any>)", "(lt <int> <int>)", "(ne <str> <str>)", "(empty <any>)",
            "(and <any> <any>)", "(or <any> <any>)", "(has <any> <list>)", "(hasKey <dict> `a`)",
            "(contains <str> <str>)", "(deepEqual <any> <any>)",
        ],
        ("list", true) => &["$.items", "$.mixed", "$.none", "$.segments", "(until 3)"],
        ("list", false) => &[
            "(list <any> <any>)", "(append <list> <any>)", "(concat <list> <list>)", "(rest <list>)",
            "(uniq <list>)", "(compact <list>)", "(without <list> <any>)", "(slice <list> 1)",
            "(splitList <str> <str>)", "(keys <dict> | sortAlpha)", "(chunk 2 <list>)",
        ],
        ("dict", true) => &["(deepCopy $.nested)", "(dict)", "(dict `a` 1 `z` ``)"],
        ("dict", false) => &[
            "(dict `a` <any> `b` <dict>)", "(set <dict> <str> <any>)", "(omit <dict> `a`)",
            "(merge <dict> <dict>)", "(mergeOverwrite <dict> <dict>)", "(pick <dict> `a` `z`)",
        ],
        _ => panic!("no patterns for {kind}"),
    }
}

pub struct Generator(fastrand::Rng);

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub fn template(&mut self) -> String {
        self.expand("{{ $v := 0 }}<node>", 3)
    }

    fn expand(&mut self, mut pattern: &str, depth: u32) -> String {
        let mut text = String::new();
        while let Some((before, after)) = pattern.split_once('<') {
            let kind;
            (kind, pattern) = after.split_once('>').unwrap();
            let choices = patterns(kind, depth == 0);
            let choice = choices[self.0.u32(..choices.len() as u32) as usize];
            let inner_depth = if kind == "any" {
                depth
            } else {
                depth.saturating_sub(1)
            };
            text += before;
            text += &self.expand(choice, inner_depth);
        }
        text + pattern
    }
}
