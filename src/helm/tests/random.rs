//! Makes values and expressions that sit where Go's behaviour is easy to get wrong.

use fastrand::Rng;
use serde_json::{Value as Json, json};

#[rustfmt::skip]
const WORDS: &[&str] = &[
    "a", "web", "Web App", "", " ", "  ", "\n", "\n\n", "\t", "\r\n", "yes", "No", "on", "y", "null", "~",
    "true", "1", "0", "-", "007", "08", "1.10", "1e3", "0x1F", "0b1", "0o7", "1_0", "1:30", ".5", ".inf", "+",
    "2024-01-02", "2024-13-45", "T10:00:00Z", " 10:00:00", ":", ": ", "#", " #", "'", "\"", "\\", "---",
    "...", "?", "*", "&", "!", "|", ">", "%", "@", "`", "{", "}", "[", ",", "<<", "=", "<a>", "é", "日本",
    "😀", "\u{a0}", "\u{1b}", "<no value>", "a.b/c", "1.2.3", "-rc.1", "key: value", "- item", "%s",
    "the quick brown fox jumps over the lazy dog and", " 0123456789012345678901234567890123456789 ",
];
const KEYS: &[&str] = &[
    "a", "b", "c", "a1", "a2", "a10", "a01", "A", "_", "a-b", "a.b", "10", "9",
];
const NUMBERS: &[f64] = &[
    0.0, 1.0, -1.0, 2.0, 3.0, 0.5, 80.0, 999_999.0, 1e6, 1.5e9, 1e19, 1e21, 1e-7, 12.25,
];

/// Each function with the types of its result and its arguments: any, string, int, bool, list, map.
#[rustfmt::skip]
const CALLS: &[&str] = &[
    "s toYaml a", "s toYaml m", "s toYaml l", "s toYaml s", "s toYamlPretty m", "s toJson a", "s toPrettyJson a",
    "s toRawJson a", "s toToml m", "s toString a", "s quote a", "s squote a", "s print a a", "s cat a a",
    "s printf `%s|%v|%d|%q` a a a a", "s typeOf a", "s kindOf a", "s trunc i s", "s substr i i s", "s b64enc s",
    "s b64dec s", "s sha256sum s", "s trim s", "s trimSuffix s s", "s trimAll s s", "s nindent i s",
    "s indent i s", "s replace s s s", "s title s", "s upper s", "s snakecase s", "s camelcase s",
    "s kebabcase s", "s join s a", "s tpl s $", "s tpl `{{ .a }}{{ .b.a }}` m", "s include `helper` a",
    "s urlquery a", "s base s", "s regexReplaceAll `\\W+` s s", "s abbrev i s", "s wrap i s",
    "i len a", "i int a", "i atoi s", "a add a a", "a mul a a", "a float64 a", "a max a a", "a divf a 4",
    "a addf a a", "a ceil a", "b eq a a", "b ne a a", "b lt a a", "b empty a", "b not a", "b hasKey m k",
    "b has a l", "b contains s s", "b deepEqual a a", "b kindIs `map` a", "b semverCompare `>=1.2-0 <2` s",
    "a default a a", "a coalesce a a", "a ternary a a b", "a and a a", "a or a a", "a required `no` a",
    "a index m k", "a index l i", "a get m k", "a dig k k a m", "a first l", "a last l", "a deepCopy a",
    "a slice l i", "a rest l", "m merge m m", "m mergeOverwrite m m", "m mergeOverwrite m m m",
    "m set (deepCopy m ) k a", "m unset m k", "m pick m k k", "m omit m k", "m dict k a k a", "m fromYaml s",
    "m fromYaml (toYaml a )", "m fromJson (toJson a )", "m fromJson s", "a split s s", "l list a a",
    "l fromYamlArray (toYaml a )", "l fromJsonArray (toJson a )", "l append l a", "l concat l l",
    "l uniq l", "l compact l", "l without l a", "l splitList s s", "l sortAlpha (keys m )", "l toStrings a",
    "l pluck k m m", "l until i",
];

#[rustfmt::skip]
const OBJECTS: &[&str] = &[
    ".Chart", ".Chart.Name", ".Chart.name", ".Chart.Annotations", ".Chart.Keywords", ".Chart.Dependencies",
    ".Chart.Maintainers", ".Chart.AppVersion", ".Release", ".Release.Revision", ".Template", ".Subcharts",
    ".Capabilities.KubeVersion", ".Capabilities.KubeVersion.Minor", ".Capabilities.APIVersions",
    "(.Files.Get `data.txt`)", "(.Files.GetBytes `data.txt`)", "(.Files.Lines `data.txt`)",
    "(.Files.Glob `*.txt`).AsConfig", "(.Files.Glob `none`)", "$v", "$v.AsMap", "$v.absent", "($v.absent).a",
    "$v.m0.a", "$v.m1.b", "nil", "1.5", "(list)", "(dict)",
];

pub struct Random(pub Rng);

impl Random {
    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.0.usize(..items.len())]
    }

    fn text(&mut self) -> String {
        let count = self.pick(&[1, 1, 1, 2, 2, 3, 5, 12]);
        (0..count).map(|_| self.pick(WORDS)).collect()
    }

    fn map(&mut self, depth: usize) -> Json {
        let entry = |_| {
            let key = match self.0.u8(..8) {
                0 => self.text(),
                1..4 => self.pick(KEYS).to_owned(),
                _ => self.pick(&KEYS[..3]).to_owned(),
            };
            (key, self.value(depth))
        };
        (0..depth * 2 + 1).map(entry).collect()
    }

    fn value(&mut self, depth: usize) -> Json {
        match self.0.u8(..if depth == 0 { 8 } else { 13 }) {
            0 => Json::Null,
            1 => self.0.bool().into(),
            2 => self.pick(NUMBERS).into(),
            3 if self.0.bool() => json!({}),
            3 => json!([]),
            4..8 => self.text().into(),
            8..10 => (0..self.0.usize(1..4))
                .map(|_| self.value(depth - 1))
                .collect(),
            _ => self.map(depth - 1),
        }
    }

    /// What [`Self::expression`] reads: ten each of strings, lists, maps and anything.
    pub fn values(&mut self) -> Json {
        let mut values = json!({});
        for index in 0..10 {
            values[format!("s{index}")] = self.text().into();
            values[format!("l{index}")] = (0..index % 4).map(|_| self.value(1)).collect();
            values[format!("m{index}")] = self.map(index % 3);
            values[format!("a{index}")] = self.value(2);
        }
        values
    }

    /// An expression that mostly has the type with this letter. `$v` is the values.
    pub fn expression(&mut self, wanted: &str, depth: usize) -> String {
        let wanted = if self.0.u8(..30) == 0 { "a" } else { wanted };
        let fits = |call: &&&str| wanted == "a" || call.starts_with(wanted);
        let calls: Vec<_> = CALLS.iter().filter(fits).collect();
        if depth == 0 || calls.is_empty() {
            return self.leaf(wanted);
        }
        let words = self.pick(&calls)[2..].split(' ').map(|word| match word {
            "a" | "s" | "i" | "b" | "l" | "m" | "k" => {
                let depth = self.0.usize(..depth);
                self.expression(word, depth)
            }
            _ => word.to_owned(),
        });
        format!("({})", words.collect::<Vec<_>>().join(" "))
    }

    fn leaf(&mut self, wanted: &str) -> String {
        match wanted {
            "i" => self.0.i8(-1..7).to_string(),
            "b" => self.0.bool().to_string(),
            "k" => format!("`{}`", self.pick(&KEYS[..3])),
            "a" => match self.pick(&[
                "s", "i", "b", "l", "m", "object", "object", "value", "value",
            ]) {
                "object" => self.pick(OBJECTS).to_owned(),
                "value" => format!("$v.a{}", self.0.u8(..10)),
                other => self.leaf(other),
            },
            _ => format!("$v.{wanted}{}", self.0.u8(..10)),
        }
    }

    /// Values with few keys, so that those of several charts meet.
    pub fn layer(&mut self, depth: usize, subcharts: &[&str]) -> Json {
        let mut layer = json!({});
        for key in ["a", "b"] {
            layer[key] = match self.0.u8(..9) {
                0 | 1 => continue,
                2 => Json::Null,
                3 => self.0.bool().into(),
                4..9 if depth > 0 => self.layer(depth - 1, &[]),
                _ => self.0.u16(..).into(),
            };
        }
        if let Some((subchart, deeper)) = subcharts.split_first() {
            layer["global"] = self.layer(2, &[]);
            layer["tags"] = json!({"front": self.0.bool()});
            for name in subchart.split(' ').filter(|name| !name.is_empty()) {
                if self.0.u8(..3) > 0 {
                    layer[name] = self.layer(2, deeper);
                }
            }
        }
        layer
    }

    pub fn parameter(&mut self) -> String {
        let name = self.pick(&[
            "a",
            "b.a",
            "x",
            "x.y",
            "l[0]",
            "l[2].a",
            "l[0].b",
            "n[1][1]",
            "db.a",
            "db.b.a",
            "global.a.b",
            "c\\.d",
        ]);
        let value = self.pick(&[
            "",
            "1",
            "007",
            "-0",
            "1.5",
            "TRUE",
            "false",
            "null",
            "{a,1,null}",
            "{}",
            "x\\,y",
            "x,z=2",
            "a=b",
        ]);
        format!("{name}={value}")
    }
}
